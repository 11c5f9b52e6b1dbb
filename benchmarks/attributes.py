"""Setting a cuBLASLt attribute with all its checks, against plain ctypes. Needs no GPU.

Run it from the top of the checkout: `python -m benchmarks.attributes`.
"""

import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_int, c_int32, c_size_t, c_void_p
from typing import NamedTuple

from rocbind import cublaslt


class Ratio(NamedTuple):
    """Our time over that of ctypes: the median of the rounds, and their quartiles."""

    median: float
    low: float
    high: float
    ours_ns: float
    theirs_ns: float


def _nanoseconds(run: Callable[[range], None], values: range) -> float:
    start = time.thread_time_ns()
    run(values)
    return (time.thread_time_ns() - start) / len(values)


def measure(rounds: int = 300, calls: int = 1000) -> Ratio:
    """Time `layout.batch_count = n` and the plain call in turn, with a new value each time."""
    argtypes = [c_void_p, c_int, c_void_p, c_size_t]
    set_attribute = cublaslt.raw.cublasLtMatrixLayoutSetAttribute.resolve(argtypes)  # plain ctypes
    layout, other = (cublaslt.MatrixLayout(cublaslt.DataType.R_32F, 3, 4, 3) for _ in range(2))
    address, key = c_void_p(other.as_raw()), int(cublaslt.MatrixLayoutAttribute.BATCH_COUNT)

    def ours(values: range) -> None:
        for value in values:
            layout.batch_count = value

    def theirs(values: range) -> None:
        for value in values:
            if set_attribute(address, key, byref(c_int32(value)), 4) != 0:
                raise RuntimeError("cublasLtMatrixLayoutSetAttribute failed")

    values, times = range(1, calls + 1), []
    for index in range(rounds):
        order = (ours, theirs) if index % 2 else (theirs, ours)
        taken = {run: _nanoseconds(run, values) for run in order}
        times.append((taken[ours], taken[theirs]))
    if not layout.batch_count == other.batch_count == calls:
        raise RuntimeError("the two layouts do not hold the same batch count")
    low, median, high = statistics.quantiles((mine / plain for mine, plain in times), n=4)
    return Ratio(median, low, high, *map(statistics.median, zip(*times, strict=True)))


if __name__ == "__main__":
    ratio = measure()
    print(
        f"set an attribute: {ratio.ours_ns:.0f} ns; plain ctypes: {ratio.theirs_ns:.0f} ns; "
        f"ratio {ratio.median:.2f} (quartiles {ratio.low:.2f} to {ratio.high:.2f})"
    )
