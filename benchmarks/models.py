"""Whole models from `transformers`, with random weights and their linear layers on `linalg`."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
import transformers

from rocbind import linalg

from .ratios import interleaved

ROUNDS, STEPS, PROMPT = 40, 8, 32
Times = dict[str, list[float]]


def _on_linalg(layer: torch.nn.Linear, x: torch.Tensor) -> torch.Tensor:
    return linalg.linear(x, layer.weight, layer.bias)


FORWARDS = {"ours": _on_linalg, "PyTorch": torch.nn.Linear.forward}


def measure() -> Iterator[tuple[str, Times]]:
    """Milliseconds for a token of each sequence, or for a batch of the encoder."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16}
    config = transformers.LlamaConfig(num_attention_heads=32, num_key_value_heads=8, **sizes)
    llama = _built(transformers.AutoModelForCausalLM, config)
    for batch in 1, 64:
        yield f"Llama 1B decoding, batch {batch}", _compare(llama, partial(_decode, llama, batch))
    bert = _built(transformers.AutoModel, transformers.BertConfig())
    # cuDNN's attention plans for 50 ms at each new length, which would hide the linear layers.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # The same lengths for both, but for one token, so that neither warms the other's caches.
    lengths = {name: random.Random(0) for name in FORWARDS}
    yield "BERT-base, batch 8, 16 to 512 tokens", _compare(bert, partial(_encode, bert, lengths))


def _built(kind: Any, config: Any) -> Any:
    with torch.device("cuda"):
        return kind.from_config(config, dtype=torch.bfloat16).eval()


def _tokens(*shape: int) -> torch.Tensor:
    return torch.randint(1000, shape, device="cuda")


def _compare(model: Any, work: Callable[[str], float]) -> Times:
    def on(side: str, function: Callable[[], Any]) -> Any:
        with torch.no_grad(), patch.object(torch.nn.Linear, "forward", FORWARDS[side]):
            return function()

    tokens = _tokens(2, 16)
    ours, theirs = (on(side, lambda: model(tokens)[0].float()) for side in FORWARDS)
    assert (ours - theirs).norm() < 0.05 * theirs.norm(), "the two disagree"
    timers = {side: partial(on, side, partial(work, side)) for side in FORWARDS}
    interleaved(timers, 2)
    return interleaved(timers, ROUNDS)


def _decode(model: Any, batch: int, side: str) -> float:
    state = model(_tokens(batch, PROMPT))
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(STEPS):
        state = model(state.logits[:, -1:].argmax(-1), past_key_values=state.past_key_values)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / STEPS * 1e3


def _encode(model: Any, lengths: dict[str, random.Random], side: str) -> float:
    chance, odd = lengths[side], list(FORWARDS).index(side)
    batches = [_tokens(8, 2 * chance.randrange(8, 256) + (odd + at) % 2) for at in range(STEPS)]
    torch.cuda.synchronize()
    start = time.perf_counter()
    for each in batches:
        model(each)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / STEPS * 1e3
