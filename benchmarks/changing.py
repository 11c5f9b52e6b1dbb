"""`linalg.matmul` as programs call it, with something changed at each call, against PyTorch."""

import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import torch

from rocbind import linalg

from .ratios import interleaved

Call = Callable[[int], object]  # takes its own number


class Case(NamedTuple):
    ours: Call
    theirs: Call
    calls: int = 200
    rounds: int = 31


def _random(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16)


def cases() -> dict[str, Case]:
    a, b, rows, w = _random(64, 64), _random(64, 64), _random(4096, 256), _random(256, 256)
    biases, streams = [_random(64) for _ in range(8)], [torch.cuda.Stream() for _ in range(2)]
    tokens, weight, flat = _random(64, 1, 4096), _random(4096, 4096), _random(1 << 22)

    def in_turn(multiply: Callable[..., object], index: int) -> None:
        with torch.cuda.stream(streams[index % 2]):
            multiply(a, b)

    # Each side has shapes of its own, as the library's cache would serve whoever came second.
    # Their rounds are short, as whoever first needs a kernel spends milliseconds on loading it.
    def all_new(multiply: Callable[..., object], side: int, index: int) -> None:
        m, k, n = 8 * (20 + index % 37), 16 * (8 + index % 41), 16 * (8 + index % 43) + 8 * side
        multiply(flat[: m * k].view(m, k), flat[-k * n :].view(k, n))

    return {
        "no out=": Case(lambda i: linalg.matmul(a, b), lambda i: torch.mm(a, b)),
        "another bias": Case(
            lambda i: linalg.matmul(a, b, bias=biases[i % 8]),
            lambda i: torch.addmm(biases[i % 8], a, b),
        ),
        "another alpha": Case(
            lambda i: linalg.matmul(a, b, c=a, alpha=1 + i % 7),
            lambda i: torch.addmm(a, a, b, alpha=1 + i % 7),
        ),
        "two streams in turn": Case(partial(in_turn, linalg.matmul), partial(in_turn, torch.mm)),
        "600 shapes in turn": Case(
            lambda i: linalg.matmul(rows[: 1 + i % 600], w),
            lambda i: torch.mm(rows[: 1 + i % 600], w),
            calls=600,
            rounds=11,
        ),
        "a shape never seen": Case(
            lambda i: linalg.matmul(rows[: 700 + 2 * i], w),
            lambda i: torch.mm(rows[: 701 + 2 * i], w),
            calls=10,
            rounds=110,
        ),
        "all three sizes never seen": Case(
            partial(all_new, linalg.matmul, 0), partial(all_new, torch.mm, 1), calls=10, rounds=70
        ),
        "(64, 1, K) @ (K, N)": Case(
            lambda i: linalg.matmul(tokens, weight.T), lambda i: tokens @ weight.T, calls=50
        ),
    }


def measure(case: Case) -> dict[str, list[float]]:
    """Microseconds a call, until the device has finished too."""
    sides = {"ours": case.ours, "PyTorch": case.theirs}
    timers = {name: partial(_time, e, itertools.count(), case.calls) for name, e in sides.items()}
    interleaved(timers, 1)
    return interleaved(timers, case.rounds)


def _time(call: Call, numbers: Iterator[int], calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for index in itertools.islice(numbers, calls):
        call(index)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls * 1e6
