"""The host time of one small matmul: ours against a C loop, PyTorch and CuPy."""

import copy
import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cupy
import torch

import rocbind
from rocbind import cublaslt, linalg

from . import floors
from .ratios import interleaved

SIZE = 64
CALLS = 300  # too few to fill the launch queue, which would make the host wait for the device
ROUNDS = 101


def measure() -> dict[str, list[float]]:
    """Microseconds a call, for each contender and round."""
    torch.manual_seed(0)
    shape = (SIZE, SIZE)
    tensors = [
        tuple(torch.randn(shape, dtype=torch.float16, device="cuda") for _ in range(3))
        for _ in range(CALLS)
    ]
    arrays = [tuple(map(cupy.from_dlpack, each)) for each in tensors]
    a, b, out = tensors[-1]

    handle = cublaslt.Handle()
    desc = cublaslt.MatmulDescriptor(cublaslt.ComputeType.COMPUTE_32F, cublaslt.DataType.R_32F)
    layout = cublaslt.MatrixLayout(cublaslt.DataType.R_16F, SIZE, SIZE, SIZE)
    asked = (handle, desc, layout, layout, layout, layout, cublaslt.MatmulPreference())
    algo = cublaslt.matmul_algo_get_heuristic(*asked)[0].algo
    # In column order the product of the transposes is the row-major result.
    operands = (layout.bind(b), layout.bind(a), None, layout.bind(out))
    prepared = rocbind.prepare(cublaslt.matmul, handle, desc, *operands, algo=algo)
    plan = linalg.Matmul(a, b)

    def launch_prepared() -> None:
        for _ in tensors:
            prepared()

    # The last is 1, so that every loop leaves the same result.
    alphas = [index / (CALLS - 1) for index in range(CALLS)]

    def launch_plainly() -> None:
        for (a, b, out), alpha in zip(tensors, alphas, strict=True):
            cublaslt.matmul(handle, desc, a, b, None, out, alpha=alpha)

    def on_new(arrays: list[tuple[object, ...]], multiply: Callable[..., object]) -> None:
        for a, b, out in arrays:
            multiply(a, b, out=out)

    loops = {
        "C loop": _c_loop(handle, algo, a, b, out),
        **floors.loops(prepared, tensors),
        "prepared launch": launch_prepared,
        "Matmul plan": partial(on_new, tensors, plan),
        "torch.mm": partial(on_new, tensors, torch.mm),
        "one-shot matmul": partial(on_new, arrays, linalg.matmul),
        "one-shot matmul, PyTorch": partial(on_new, tensors, linalg.matmul),
        "cupy.matmul": partial(on_new, arrays, cupy.matmul),
        "cublaslt.matmul": launch_plainly,
    }
    for name, loop in loops.items():
        out.fill_(torch.nan)
        loop()
        torch.testing.assert_close(out, (a.double() @ b.double()).half(), msg=f"{name} is wrong")
    return interleaved({name: partial(_microseconds, loop) for name, loop in loops.items()}, ROUNDS)


def _microseconds(loop: Callable[[], None]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    loop()
    return (time.perf_counter() - start) / CALLS * 1e6


def _c_loop(
    handle: cublaslt.Handle, algo: cublaslt.MatmulAlgo, *tensors: torch.Tensor
) -> Callable[[], None]:
    """The prepared launch's call, with the same algorithm, made from C."""
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "c_loop.so")
        source = Path(__file__).with_name("c_loop.c")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", built], check=True)
        loop = ctypes.CDLL(built).loop
    # An object whose address has been given out is checked at every launch, so these are apart.
    owned = (
        cublaslt.MatmulDescriptor(cublaslt.ComputeType.COMPUTE_32F, cublaslt.DataType.R_32F),
        cublaslt.MatrixLayout(cublaslt.DataType.R_16F, SIZE, SIZE, SIZE),
        copy.copy(algo),
    )
    scalars = (ctypes.c_float(1), ctypes.c_float(0))
    function = cublaslt.raw.cublasLtMatmul.resolve([])

    def run() -> None:
        desc, layout, algo = (each.as_raw() for each in owned)
        a, b, out = (each.data_ptr() for each in tensors)
        one, zero = map(ctypes.addressof, scalars)
        words = (desc, one, b, layout, a, layout, zero, out, layout, out, layout, algo, 0, 0, 0)
        if status := loop(function, (ctypes.c_void_p * 16)(address, *words), CALLS):
            raise RuntimeError(f"cublasLtMatmul gave status {status}")

    address = handle.as_raw()
    return run
