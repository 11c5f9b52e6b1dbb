"""Whole models from `transformers`, with random weights and their linear layers on `linalg`."""

import itertools
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from statistics import fmean
from typing import Any
from unittest.mock import patch

import torch
import transformers

from rocbind import linalg

from .ratios import interleaved

STEPS, PROMPT = 8, 32
LENGTHS = random.Random(0).sample(range(17, 513), 496)  # of the encoder's batches of 8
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
        steps = {side: _decode(llama, batch) for side in FORWARDS}
        yield f"Llama 1B decoding, batch {batch}", _compare(llama, steps, 400, 2 * STEPS)
    bert = _built(transformers.AutoModel, transformers.BertConfig())
    # cuDNN's attention plans for 50 ms at each new length, which would hide the linear layers.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Each side has lengths of its own, as the library's cache would serve whoever came second.
    pairs = [random.Random(each).sample([each, each + 1], 2) for each in LENGTHS if each % 2]
    unseen = {
        side: _encode(bert, e) for side, e in zip(FORWARDS, zip(*pairs, strict=True), strict=True)
    }
    first = _compare(bert, unseen, len(pairs) - STEPS, STEPS)
    again = {side: _encode(bert, itertools.cycle(LENGTHS)) for side in FORWARDS}
    recurring = _compare(bert, again, len(LENGTHS), len(LENGTHS))
    torch.backends.cuda.enable_cudnn_sdp(True)  # later parts must meet PyTorch at its best
    yield "BERT-base, lengths that change", recurring
    yield "BERT-base, each length for the first time", first


def _built(kind: Any, config: Any) -> Any:
    with torch.device("cuda"):
        return kind.from_config(config, dtype=torch.bfloat16).eval()


def _tokens(*shape: int) -> torch.Tensor:
    return torch.randint(1000, shape, device="cuda")


def _compare(model: Any, steps: Mapping[str, Iterator[float]], rounds: int, warm_up: int) -> Times:
    """The sides take one step each in turn, since the host's speed drifts within a second."""

    def on(side: str, function: Callable[[], Any]) -> Any:
        with torch.no_grad(), patch.object(torch.nn.Linear, "forward", FORWARDS[side]):
            return function()

    tokens = _tokens(2, 16)
    ours, theirs = (on(side, lambda: model(tokens)[0].float()) for side in FORWARDS)
    assert (ours - theirs).norm() < 0.05 * theirs.norm(), "the two disagree"
    timers = {side: partial(on, side, steps[side].__next__) for side in FORWARDS}
    interleaved(timers, warm_up)
    times = interleaved(timers, rounds)  # and in each two rounds, each side goes first once
    return {side: [*map(fmean, zip(e[::2], e[1::2], strict=True))] for side, e in times.items()}


def _timed(model: Any, tokens: torch.Tensor, **state: Any) -> tuple[Any, float]:
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = model(tokens, **state)
    torch.cuda.synchronize()
    return result, (time.perf_counter() - start) * 1e3


def _decode(model: Any, batch: int) -> Iterator[float]:
    while True:
        state = model(_tokens(batch, PROMPT))
        for _ in range(STEPS):
            tokens = state.logits[:, -1:].argmax(-1)
            state, milliseconds = _timed(model, tokens, past_key_values=state.past_key_values)
            yield milliseconds


def _encode(model: Any, lengths: Iterable[int]) -> Iterator[float]:
    return (_timed(model, _tokens(8, each))[1] for each in lengths)
