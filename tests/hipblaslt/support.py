"""Helpers for the tests of hipBLASLt."""

import os

from rocbind import hipblaslt
from rocbind.device import rocm

RELEASE = os.environ["ROCBIND_TEST_HIPBLASLT"]
M, N, K = 40, 24, 16


def with_attributes(target, **attributes):
    for name, value in attributes.items():
        setattr(target, name, value)
    return target


def descriptor(compute_type="COMPUTE_32F", **attributes):
    desc = hipblaslt.MatmulDescriptor(hipblaslt.ComputeType[compute_type], hipblaslt.DataType.R_32F)
    return with_attributes(desc, **attributes)


def layout(data_type, rows, cols, ld, **attributes):
    made = hipblaslt.MatrixLayout(hipblaslt.DataType[data_type], rows, cols, ld)
    return with_attributes(made, **attributes)


def memory(nbytes):
    return rocm.empty(nbytes, "uint8")


def columns(rows, cols, dtype="float16", batch=()):
    """A matrix in column order, or a batch of them."""
    axes = (0, 2, 1) if batch else (1, 0)
    return rocm.empty((*batch, cols, rows), dtype).transpose(*axes)


def matrices(inputs="float16", result=None, batch=(), flip_a=False):
    """The arguments a, b, c and d of a matmul."""
    shapes = (K, M) if flip_a else (M, K), (K, N), (M, N), (M, N)
    dtypes = inputs, inputs, result or inputs, result or inputs
    return {
        name: columns(*shape, dtype, batch)
        for name, shape, dtype in zip("abcd", shapes, dtypes, strict=True)
    }


def search(handle, desc, arrays, count=4):
    preference = with_attributes(hipblaslt.MatmulPreference(), max_workspace_bytes=1 << 20)
    return hipblaslt.matmul_algo_get_heuristic(
        handle, desc, *arrays.values(), preference, count=count
    )
