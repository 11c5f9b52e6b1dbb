"""Single layers of `rocbind.nn` against PyTorch's, on the shapes of real models."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F

from rocbind import nn

from .changing import Case, measure
from .layers import Times, compare, device_time, put
from .ratios import interleaved

Call = Callable[[], tuple[Any, ...]]  # gives a function's name, its arguments and its keywords

ATTENTION = "scaled_dot_product_attention"


def _random(*shape: int, dtype: torch.dtype = torch.float16) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=dtype)


def _norm(name: str, *shape: int) -> tuple[Any, ...]:
    parameters = [_random(shape[-1]) for _ in range(1 + (name == "layer_norm"))]
    return name, _random(*shape), shape[-1:], *parameters, {}


def _attention(*shape: int, dtype: torch.dtype = torch.float16, **options: Any) -> tuple[Any, ...]:
    return ATTENTION, *(_random(*shape, dtype=dtype) for _ in "qkv"), options


def _batch_norm(*shape: int) -> tuple[Any, ...]:
    weight, bias = (_random(shape[1]).float() for _ in range(2))
    return "batch_norm", put(_random(*shape)), None, None, weight, bias, {"training": True}


def _decoding(batch: int, keys: int) -> tuple[Any, ...]:
    cache = [_random(batch, 8, keys, 128) for _ in "kv"]
    return ATTENTION, _random(batch, 32, 1, 128), *cache, {"enable_gqa": True}


def _below(limit: int, *shape: int) -> torch.Tensor:
    return torch.randint(limit, shape, device="cuda")


# These were fixed before anything was measured.
FIXED: dict[str, Call] = {
    "BERT's layer norm": lambda: _norm("layer_norm", 32, 512, 768),
    "ViT-L's layer norm": lambda: _norm("layer_norm", 64, 197, 1024),
    "Llama 8B's RMS norm": lambda: _norm("rms_norm", 4, 2048, 4096),
    "The same, decoding": lambda: _norm("rms_norm", 64, 1, 4096),
    "A U-Net's group norm": lambda: (
        "group_norm",
        _random(8, 320, 64, 64),
        32,
        _random(320),
        _random(320),
        {},
    ),
    "ResNet's batch norm": lambda: _batch_norm(32, 256, 56, 56),
    "Softmax of BERT's scores": lambda: ("softmax", _random(8, 12, 512, 512), {"dim": -1}),
    "Softmax of Llama's logits": lambda: ("log_softmax", _random(64, 128256), {"dim": -1}),
    "Softmax of a segmentation": lambda: ("softmax", _random(8, 21, 256, 256), {"dim": 1}),
    "BERT's attention": lambda: _attention(32, 12, 512, 64),
    "GPT-2's attention": lambda: _attention(8, 12, 1024, 64, is_causal=True),
    "Llama's attention, decoding": lambda: _decoding(32, 2048),
}
FURTHER: dict[str, Call] = {
    "GPT-2's loss": lambda: ("cross_entropy", _random(4096, 50257), _below(50257, 4096), {}),
    "ResNet's max pooling": lambda: ("max_pool2d", put(_random(32, 64, 112, 112)), 3, 2, 1, {}),
    "Attention with padding": lambda: _attention(
        32, 12, 512, 64, attn_mask=torch.arange(512, device="cuda") < 256 + _below(256, 32, 1, 1, 1)
    ),
    "Attention with a bfloat16 mask": lambda: _attention(
        4, 32, 2048, 128, dtype=torch.bfloat16, attn_mask=_random(4, 1, 2048, 2048).bfloat16()
    ),
    "Attention in float32": lambda: _attention(8, 12, 512, 64, dtype=torch.float32),
    "Attention with dropout": lambda: _attention(32, 12, 512, 64, dropout_p=0.1),
}


def calls() -> Iterator[Times]:
    for title, make in FIXED.items():
        name, *given, options = make()
        ours, theirs = (partial(getattr(each, name), *given, **options) for each in (nn, F))
        yield title, compare(ours, theirs, 20)


def _with_gradients(layer: Callable[[], Any], inputs: list[Any], dy: Any) -> Any:
    return torch.autograd.grad(layer(), inputs, dy)


def kernels(cases: Mapping[str, Call]) -> Iterator[Times]:
    """The device's time for a call and its gradients."""
    for title, make in cases.items():
        name, *given, options = make()
        inputs = [e.requires_grad_() for e in given if torch.is_tensor(e) and e.is_floating_point()]
        sides = [partial(getattr(each, name), *given, **options) for each in (nn, F)]
        dy = torch.randn_like(sides[1]())
        steps = [partial(_with_gradients, each, inputs, dy) for each in sides]
        for found, expected in zip(steps[0](), steps[1](), strict=True):
            if "dropout_p" not in options:  # whose masks differ
                limit = 0.03 * expected.abs().max().item()
                torch.testing.assert_close(found, expected, rtol=0, atol=limit)
        timers = [partial(device_time, each) for each in steps]
        yield title, interleaved({"ours": timers[0], "PyTorch": timers[1]}, 5)


def unseen() -> Iterator[Times]:
    """Each call has a size or a number that no earlier one had."""
    x, gain, q, cache = (
        _random(1000, 768),
        _random(768),
        _random(1, 32, 1, 128),
        _random(1, 8, 999, 128),
    )

    def decode(layers: Any, index: int) -> Any:
        kept = cache[:, :, : 500 + index]
        return layers.scaled_dot_product_attention(q, kept, kept, enable_gqa=True)

    cases: dict[str, Callable[[Any, int], Any]] = {
        "Layer norm on new rows": lambda m, index: m.layer_norm(x[: 300 + index], (768,), gain),
        "Dropout with a new p": lambda m, index: m.dropout(x, 0.1 + index / 1000),
        "Decoding with one more key": decode,
    }
    for title, each in cases.items():
        yield title, measure(Case(partial(each, nn), partial(each, F), 2, 11))
