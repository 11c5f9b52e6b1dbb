"""Helpers for the tests of cuBLASLt."""

import copy
import ctypes
from contextlib import nullcontext

import numpy as np
import pytest

from rocbind import UnsupportedError, cublaslt
from rocbind.device import cuda
from tests.support import TOLERANCES, assert_equals_reference

# Each library, with the floating-point types that it has.
LIBRARIES_AND_TYPES = [
    (library, dtype)
    for library in ("rocbind", "torch", "cupy")
    for dtype in ("float32", "float16", "bfloat16")
    if (library, dtype) != ("cupy", "bfloat16")
]


def loaded_version():
    major, rest = divmod(cublaslt.get_version(), 10000)
    return major, *divmod(rest, 100)


def raises_before(version):
    """Expect `UnsupportedError`, if the loaded library is older than this."""
    if loaded_version() >= version:
        return nullcontext()
    return pytest.raises(UnsupportedError, match=".".join(map(str, version)))


def current_members(*enums):
    return [each for enum in enums for each in enum if "ATOMIC_SYNC" not in each.name]


def blank_algo():
    """With no GPU no algorithm can be found, but the settings of a zeroed one work."""
    struct = cublaslt.raw.cublasLtMatmulAlgo_t()
    return copy.copy(cublaslt.MatmulAlgo.from_raw(ctypes.addressof(struct)))


def descriptor(compute_type="COMPUTE_32F", scale_type="R_32F", **attributes):
    desc = cublaslt.MatmulDescriptor(
        cublaslt.ComputeType[compute_type], cublaslt.DataType[scale_type]
    )
    return with_attributes(desc, **attributes)


def layout(data_type, rows, cols, ld, **attributes):
    made = cublaslt.MatrixLayout(cublaslt.DataType[data_type], rows, cols, ld)
    return with_attributes(made, **attributes)


def with_attributes(target, **attributes):
    for name, value in attributes.items():
        setattr(target, name, value)
    return target


def upload(values, dtype="float32", order="row", library="rocbind"):
    """A device array with these values. In column order its last two axes are swapped in memory."""
    if order == "col":
        stored = upload(values.swapaxes(-1, -2), dtype, "row", library)
        if library == "rocbind":
            return stored.transpose(*range(values.ndim - 2), values.ndim - 1, values.ndim - 2)
        return stored.swapaxes(-1, -2)
    if library == "torch":
        import torch

        return torch.tensor(np.ascontiguousarray(values)).to(getattr(torch, dtype)).cuda()
    if library == "cupy":
        import cupy

        return cupy.asarray(values, dtype, order="C")
    return cuda.to_device(values, dtype)


def download(array):
    if hasattr(array, "to_numpy"):
        values = array.to_numpy()
    else:
        values = array.get() if hasattr(array, "get") else array.detach().double().cpu().numpy()
    return values.astype(np.complex128 if np.iscomplexobj(values) else np.float64)


def random(rng, shape, dtype="float32", order="row", library="rocbind"):
    """A device array, and as float64 the values that it holds after rounding."""
    array = upload(rng.standard_normal(shape), dtype, order, library)
    return array, download(array)


def unwritten(shape, dtype="float32", order="row", library="rocbind"):
    return upload(np.full(shape, np.nan), dtype, order, library)


def assert_computed(array, reference, tolerance=None):
    if tolerance is None:
        tolerance = TOLERANCES[str(array.dtype).removeprefix("torch.")]
    assert_equals_reference(download(array), reference, tolerance)
