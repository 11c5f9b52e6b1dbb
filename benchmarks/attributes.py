"""Setting a cuBLASLt attribute with all its checks, against plain ctypes. Needs no GPU.

Run it from the top of the checkout: `python -m benchmarks.attributes`.
"""

import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_int, c_int32, c_size_t, c_void_p
from functools import partial

from rocbind import cublaslt

from .ratios import interleaved, ratio


def _nanoseconds(run: Callable[[range], None], values: range) -> float:
    start = time.thread_time_ns()
    run(values)
    return (time.thread_time_ns() - start) / len(values)


def measure(rounds: int = 300, calls: int = 1000) -> dict[str, list[float]]:
    """Nanoseconds for `layout.batch_count = n` and the plain call, with a new value each time."""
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

    values, runs = range(1, calls + 1), {"rocbind": ours, "ctypes": theirs}
    timers = {name: partial(_nanoseconds, run, values) for name, run in runs.items()}
    times = interleaved(timers, rounds)
    if not layout.batch_count == other.batch_count == calls:
        raise RuntimeError("the two layouts do not hold the same batch count")
    return times


if __name__ == "__main__":
    mine, plain = measure().values()
    print(
        f"set an attribute: {statistics.median(mine):.0f} ns; "
        f"plain ctypes: {statistics.median(plain):.0f} ns; ratio {ratio(mine, plain)}"
    )
