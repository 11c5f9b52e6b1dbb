"""The device time of autotuned bfloat16 matmuls, against PyTorch's best call for each."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import NamedTuple

import torch

from rocbind import linalg

from .ratios import interleaved

ROUNDS = 15
MILLISECONDS_A_TIMING = 3.0


class Case(NamedTuple):
    m: int
    k: int
    n: int
    epilogue: str = ""

    def __str__(self) -> str:
        return f"{self.m}x{self.k}x{self.n} {self.epilogue}".strip()


# Fixed before anything was measured. Do not change the list to improve the mean.
CASES = (
    Case(1024, 1024, 1024),
    Case(2048, 2048, 2048, "bias"),
    Case(4096, 4096, 4096),
    Case(4096, 4096, 4096, "bias+relu"),
    Case(8192, 8192, 8192),
    Case(16, 4096, 4096),
    Case(64, 4096, 11008, "bias"),
    Case(128, 11008, 4096),
    Case(8192, 1024, 128, "bias+relu"),
    Case(256, 16384, 256),
    Case(1000, 1000, 1000, "bias+relu"),
    Case(1023, 2049, 4097),
    Case(513, 3071, 767, "bias"),
    Case(3000, 520, 5001, "bias+relu"),
)


class Result(NamedTuple):
    """Microseconds a call in each round."""

    tuned: list[float]
    untuned: list[float]
    pytorch: list[float]
    pytorch_call: str


def measure(case: Case) -> Result:
    torch.manual_seed(0)
    a, b, bias, out = (
        torch.randn(shape, dtype=torch.bfloat16, device="cuda")
        for shape in [(case.m, case.k), (case.k, case.n), (case.n,), (case.m, case.n)]
    )
    options = {
        "bias": bias if case.epilogue else None,
        "activation": "relu" if "relu" in case.epilogue else None,
    }
    expected = a.float() @ b.float() + (bias if case.epilogue else 0)
    expected = expected.relu() if options["activation"] else expected

    def timer(name: str, launch: Callable[[], object]) -> Callable[[], float]:
        out.fill_(torch.nan)
        launch()
        if not (out - expected).abs().max() <= 0.02 * expected.abs().max():
            raise RuntimeError(f"{name} is wrong for {case}")
        return _timer(launch)

    timers, default = {}, torch.backends.cuda.preferred_blas_library()
    for library in ("cublas", "cublaslt"):
        torch.backends.cuda.preferred_blas_library(library)
        for name, launch in _pytorch_calls(case, a, b, bias, out):
            timers[f"{name} ({library})"] = timer(name, launch)
    torch.backends.cuda.preferred_blas_library(default)
    # PyTorch's best is chosen first, and then timed afresh as ours is.
    heats = interleaved(timers, 5)
    best = min(heats, key=lambda name: median(heats[name]))
    plans = {"untuned": linalg.Matmul(a, b, **options)}
    plans["tuned"] = linalg.Matmul(a, b, **options, autotune=True)
    ours = {name: timer(name, partial(plan, a, b, out=out)) for name, plan in plans.items()}
    return Result(**interleaved(ours | {"pytorch": timers[best]}, ROUNDS), pytorch_call=best)


def _pytorch_calls(
    case: Case, a: torch.Tensor, b: torch.Tensor, bias: torch.Tensor, out: torch.Tensor
) -> Iterator[tuple[str, Callable[[], object]]]:
    if not case.epilogue:
        yield "mm", lambda: torch.mm(a, b, out=out)
    elif case.epilogue == "bias":
        yield "addmm", lambda: torch.addmm(bias, a, b, out=out)
        yield "mm, add_", lambda: torch.mm(a, b, out=out).add_(bias)
    else:
        yield "_addmm_activation", lambda: torch._addmm_activation(bias, a, b, out=out)
        yield "addmm, relu_", lambda: torch.addmm(bias, a, b, out=out).relu_()
        yield "mm, add_, relu_", lambda: torch.mm(a, b, out=out).add_(bias).relu_()


def _timer(launch: Callable[[], object]) -> Callable[[], float]:
    """Launches are replayed from a CUDA graph, so that nobody's host time counts."""
    repeats = int(MILLISECONDS_A_TIMING * 1000 / _graph_timer(launch, 3)()) + 1
    return _graph_timer(launch, repeats)


def _graph_timer(launch: Callable[[], object], repeats: int) -> Callable[[], float]:
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        for _ in range(repeats):
            launch()
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))

    def microseconds() -> float:
        graph.replay()  # so that the timed one starts on a busy device
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return start.elapsed_time(stop) * 1000 / repeats

    return microseconds
