"""Resident memory over many calls and many create/destroy cycles.

    python -m benchmarks.memory [miopen] [cublaslt]

Each case is warmed up, and then the process's resident size is read after every quarter of its
rounds. The controls leak a descriptor in each round, to show what a leak looks like. On the
stand-in, device memory is host memory, so it counts too. The matmul needs an NVIDIA GPU.
"""

import ctypes
import resource
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rocbind import cublaslt, miopen, prepare
from rocbind.device import cuda, rocm

CALLS, CYCLES, WARM_UP = 100_000, 1_000_000, 2_000

Case = tuple[str, int, Callable[[], object]]


class Foreign:
    """An array that is known through DLPack alone."""

    def __init__(self, array: Any) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def miopen_cases() -> Iterator[Case]:
    handle, shape = miopen.Handle(stream=rocm.Stream()), (1, 5, 2, 2)
    x, y, total = rocm.to_device(np.ones(shape, "f4")), rocm.empty(shape), rocm.empty((1, 1, 2, 2))
    lrn_settings = (miopen.LRNMode.CROSS_CHANNEL, 5, 1e-4, 0.75, 2.0)
    sum_settings = (
        miopen.ReduceTensorOp.ADD,
        miopen.DataType.FLOAT,
        miopen.NanPropagation.PROPAGATE_NAN,
        miopen.ReduceTensorIndices.NO_INDICES,
        miopen.IndicesType.INDICES_32BIT,
    )
    lrn, add = miopen.LRNDescriptor(*lrn_settings), miopen.ReduceTensorDescriptor(*sum_settings)

    def descriptors() -> None:
        with miopen.TensorDescriptor.new_4d(miopen.DataType.FLOAT, *shape):
            miopen.LRNDescriptor(*lrn_settings)

    def new_stream() -> None:
        handle.set_stream(rocm.Stream())
        add.reduce(handle, x, total)

    def new_handle() -> None:
        miopen.Handle(stream=rocm.Stream()).set_allocator(abs, abs)

    def leak() -> None:
        miopen.raw.miopenCreateTensorDescriptor.check(ctypes.byref(ctypes.c_void_p()))

    yield "LRN forward", CALLS, lambda: lrn.forward(handle, x, y)
    yield "LRN forward, prepared anew", CALLS, lambda: prepare(lrn.forward, handle, x, y)()
    yield "reduction with scratch", CALLS, lambda: add.reduce(handle, x, total)
    yield "reduction on a new stream", CALLS, new_stream
    yield "Handle with a stream and callbacks, dropped", CALLS, new_handle
    yield (
        "transform_tensor into a new DLPack array",
        CALLS,
        lambda: miopen.transform_tensor(handle, x, Foreign(rocm.empty(shape))),
    )
    yield "TensorDescriptor closed, LRNDescriptor dropped", CYCLES, descriptors
    yield "control: leaked MIOpen descriptors", CALLS, leak


def cublaslt_cases() -> Iterator[Case]:
    single = cublaslt.DataType.R_32F

    def descriptors() -> None:
        with cublaslt.MatrixLayout(single, rows=3, cols=4, ld=3) as layout:
            layout.batch_count = 8
            cublaslt.MatrixTransformDescriptor(single)

    def held() -> None:
        matmul = cublaslt.MatmulDescriptor(cublaslt.ComputeType.COMPUTE_32F, single)
        with cublaslt.EmulationDescriptor() as emulation:
            matmul.emulation_descriptor = emulation

    def leak() -> None:
        created = ctypes.byref(ctypes.c_void_p())
        cublaslt.raw.cublasLtMatrixLayoutCreate.check(created, single, 3, 4, 3)

    yield "MatrixLayout closed, MatrixTransformDescriptor dropped", CYCLES, descriptors
    yield "EmulationDescriptor closed, its holder dropped", CYCLES, held
    if cuda.available():
        handle, a, d = cublaslt.Handle(), cuda.zeros((16, 16)), cuda.empty((16, 16))
        desc = cublaslt.MatmulDescriptor(cublaslt.ComputeType.COMPUTE_32F, single)
        yield "matmul", CALLS, lambda: cublaslt.matmul(handle, desc, a, Foreign(a), None, d)
    yield "control: leaked cuBLASLt layouts", CALLS, leak


def resident_kib() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 1024


def growth(step: Callable[[], object], rounds: int) -> Iterator[int]:
    for _ in range(WARM_UP):
        step()
    start = resident_kib()
    for _ in range(4):
        for _ in range(rounds // 4):
            step()
        yield resident_kib() - start


def main() -> None:
    libraries = {"miopen": miopen_cases, "cublaslt": cublaslt_cases}
    print(f"{'case':56}{'rounds':>10}  growth in KiB after each quarter")
    for name in sys.argv[1:] or libraries:
        for title, rounds, step in libraries[name]():
            sizes = "".join(f"{each:8}" for each in growth(step, rounds))
            print(f"{title:56}{rounds:10,}{sizes}", flush=True)


if __name__ == "__main__":
    main()
