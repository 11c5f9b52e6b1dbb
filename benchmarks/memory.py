"""Resident memory over many calls and many create/destroy cycles.

    python -m benchmarks.memory [WORD...]

Words select the cases that have one in their name. Each case runs in a process of its own, as
memory that an earlier one has freed would hide a leak. After a warm-up, the resident size is read
after every quarter of the rounds. The controls leak a descriptor in each round.
"""

import ctypes
import itertools
import multiprocessing
import resource
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from rocbind import cublaslt, linalg, miopen, prepare
from rocbind.device import cuda, rocm

CALLS, CYCLES, WARM_UP, SHAPES = 100_000, 1_000_000, 10_000, 5_000
SHAPE, REDUCED = (1, 5, 2, 2), (1, 1, 2, 2)

Step: TypeAlias = Callable[[], object]


class Foreign:
    """An array that is known through DLPack alone."""

    def __init__(self, array: Any) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def new_lrn() -> miopen.LRNDescriptor:
    return miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, 5, 1e-4, 0.75, 2.0)


def new_matmul() -> cublaslt.MatmulDescriptor:
    return cublaslt.MatmulDescriptor(cublaslt.ComputeType.COMPUTE_32F, cublaslt.DataType.R_32F)


def miopen_lrn() -> Step:
    return partial(new_lrn().forward, miopen.Handle(), rocm.zeros(SHAPE), rocm.empty(SHAPE))


def miopen_lrn_prepared_anew() -> Step:
    lrn, handle, x, y = new_lrn(), miopen.Handle(), rocm.zeros(SHAPE), rocm.empty(SHAPE)
    return lambda: prepare(lrn.forward, handle, x, y)()


def miopen_scratch_on_20_streams() -> Step:
    handle, a, c = miopen.Handle(), rocm.zeros(SHAPE), rocm.empty(REDUCED)
    streams = itertools.cycle([rocm.Stream() for _ in range(20)])
    total = miopen.ReduceTensorDescriptor(
        miopen.ReduceTensorOp.ADD,
        miopen.DataType.FLOAT,
        miopen.NanPropagation.PROPAGATE_NAN,
        miopen.ReduceTensorIndices.NO_INDICES,
        miopen.IndicesType.INDICES_32BIT,
    )

    def step() -> None:
        handle.set_stream(next(streams))
        total.reduce(handle, a, c)

    return step


def miopen_changing_shapes() -> Step:
    """More shapes than any cache holds, in new arrays."""
    handle, sizes = miopen.Handle(), itertools.cycle(range(1, SHAPES + 1))
    return lambda: miopen.set_tensor(handle, rocm.empty(next(sizes)), 1)


def miopen_dropped_dlpack_output() -> Step:
    handle, x = miopen.Handle(stream=rocm.Stream()), rocm.zeros(SHAPE)
    return lambda: miopen.transform_tensor(handle, x, Foreign(rocm.empty(SHAPE)))


def miopen_handles_with_callbacks() -> Step:
    return lambda: miopen.Handle(stream=rocm.Stream()).set_allocator(abs, abs)


def miopen_descriptors() -> Step:
    def step() -> None:
        with miopen.TensorDescriptor.new_4d(miopen.DataType.FLOAT, *SHAPE):
            new_lrn()

    return step


def miopen_control() -> Step:
    return lambda: miopen.raw.miopenCreateTensorDescriptor(ctypes.byref(ctypes.c_void_p()))


def cublaslt_descriptors() -> Step:
    def step() -> None:
        with cublaslt.MatrixLayout(cublaslt.DataType.R_32F, rows=3, cols=4, ld=3) as layout:
            layout.batch_count = 8
        with cublaslt.EmulationDescriptor() as emulation:
            holder = new_matmul()
            holder.emulation_descriptor = emulation

    return step


def cublaslt_matmul() -> Step:
    if not cuda.available():
        sys.exit("cublaslt_matmul needs an NVIDIA GPU")
    handle, desc, a, d = cublaslt.Handle(), new_matmul(), cuda.zeros((16, 16)), cuda.empty((16, 16))
    return lambda: cublaslt.matmul(handle, desc, a, Foreign(a), None, d)


def linalg_changing_shapes() -> Step:
    if not cuda.available():
        sys.exit("linalg_changing_shapes needs an NVIDIA GPU")
    b, sizes = cuda.zeros((16, 16)), itertools.cycle(range(1, SHAPES + 1))
    return lambda: linalg.matmul(cuda.empty((next(sizes), 16)), b)


def linalg_layer_of_changing_rows() -> Step:
    import torch

    rows, weight = (torch.zeros(size, 16, device="cuda") for size in (WARM_UP, 16))
    sizes = itertools.cycle(range(1, WARM_UP + 1))
    return lambda: linalg.linear(rows[: next(sizes)], weight)


def cublaslt_control() -> Step:
    create = cublaslt.raw.cublasLtMatrixLayoutCreate
    return lambda: create(ctypes.byref(ctypes.c_void_p()), cublaslt.DataType.R_32F, 3, 4, 3)


CASES = {
    miopen_lrn: CALLS,
    miopen_lrn_prepared_anew: CALLS,
    miopen_scratch_on_20_streams: CALLS,
    miopen_changing_shapes: CALLS,
    miopen_dropped_dlpack_output: CALLS,
    miopen_handles_with_callbacks: CALLS,
    miopen_descriptors: CYCLES,
    miopen_control: CALLS,
    cublaslt_descriptors: CYCLES,
    cublaslt_matmul: CALLS,
    linalg_changing_shapes: CALLS,
    linalg_layer_of_changing_rows: CALLS,
    cublaslt_control: CALLS,
}


def resident_kib() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 1024


def measure(case: Callable[[], Step], rounds: int) -> None:
    step, sizes = case(), []
    for count in WARM_UP, *[rounds // 4] * 4:
        for _ in range(count):
            step()
        sizes.append(resident_kib())
    growth = "".join(f"{size - sizes[0]:8}" for size in sizes[1:])
    print(f"{case.__name__:32}{rounds:10,}{growth}", flush=True)


def main() -> None:
    print(f"{'case':32}{'rounds':>10}  growth in KiB after each quarter", flush=True)
    for case, rounds in CASES.items():
        if any(word in case.__name__ for word in sys.argv[1:] or [""]):
            child = multiprocessing.get_context("fork").Process(target=measure, args=(case, rounds))
            child.start()
            child.join()


if __name__ == "__main__":
    main()
