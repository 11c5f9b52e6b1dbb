"""Each operation, type, rank and method compiles a kernel for seconds, so the tests share them."""

import numpy as np
import pytest

from rocbind import StatusError
from rocbind.device import rocm
from rocbind.miopen import (
    DataType,
    IndicesType,
    NanPropagation,
    ReduceTensorDescriptor,
    ReduceTensorIndices,
    ReduceTensorOp,
)
from tests.miopen.strided import Strided
from tests.miopen.support import on_device, random
from tests.support import assert_equals_reference

Op = ReduceTensorOp
SHAPE, REDUCED = (3, 5, 7), (3, 1, 7)
VALUES = {
    Op.ADD: np.sum,
    Op.MUL: np.prod,
    Op.MIN: np.min,
    Op.MAX: np.max,
    Op.AMAX: lambda a, **axes: np.abs(a).max(**axes),
    Op.AVG: np.mean,
    Op.NORM1: lambda a, **axes: np.abs(a).sum(**axes),
    Op.NORM2: np.linalg.vector_norm,
}
INDICES = {Op.MIN: np.argmin, Op.MAX: np.argmax, Op.AMAX: lambda a, **k: np.abs(a).argmax(**k)}


def reduction(op, comp_type=DataType.FLOAT, indices_type=IndicesType.INDICES_32BIT):
    indices = ReduceTensorIndices(int(op in INDICES))
    return ReduceTensorDescriptor(
        op, comp_type, NanPropagation.PROPAGATE_NAN, indices, indices_type
    )


@pytest.mark.parametrize("indices_type", IndicesType)
def test_round_trip(indices_type):
    descriptor = ReduceTensorDescriptor()
    settings = (
        Op.AMAX,
        DataType.DOUBLE,
        NanPropagation.PROPAGATE_NAN,
        ReduceTensorIndices(int(indices_type is IndicesType.INDICES_32BIT)),
        indices_type,
    )
    descriptor.set(*settings)
    assert descriptor.get() == settings
    assert descriptor.get()._fields == ("op", "comp_type", "nan_opt", "indices", "indices_type")


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        *((op, "float32") for op in Op),
        (Op.AVG, "float16"),
        (Op.MIN, "float16"),
        (Op.ADD, "float64"),
        (Op.MAX, "float64"),
    ],
)
def test_reduce(handle, rng, op, dtype):
    descriptor = reduction(op, DataType.DOUBLE if dtype == "float64" else DataType.FLOAT)
    for axis in range(3):
        shape = (*SHAPE[:axis], 1, *SHAPE[axis + 1 :])
        (a, a64), (c, c64) = random(rng, SHAPE, dtype), random(rng, shape, dtype)
        indices = rocm.empty(shape, "int32") if op in INDICES else None
        assert descriptor.get_indices_size(handle, a, c) == (indices.nbytes if indices else 0)
        descriptor.reduce(handle, a, c, indices=indices, alpha=-2, beta=0.5)
        assert_equals_reference(c, -2 * VALUES[op](a64, axis=axis, keepdims=True) + 0.5 * c64)
        if indices:
            assert_equals_reference(indices, INDICES[op](a64, axis=axis, keepdims=True))


def test_a_long_reduction_over_two_axes_counts_indices_across_both(handle, rng):
    (a, a64), c, indices = random(rng, (41, 3, 61)), rocm.empty((1, 3, 1)), rocm.empty(3, "int32")
    maximum = reduction(Op.MAX)
    workspace = rocm.empty(maximum.get_workspace_size(handle, a, c), "uint8")
    maximum.reduce(handle, a, c, indices=indices, workspace=workspace)
    assert_equals_reference(c, a64.max((0, 2), keepdims=True))
    assert_equals_reference(indices, a64.transpose(1, 0, 2).reshape(3, -1).argmax(1))


def test_reducing_every_axis_into_another_type(handle, rng):
    (a, a64), c = random(rng, 333, "float16"), rocm.empty(1, "float32")
    reduction(Op.NORM1).reduce(handle, a, c)
    assert_equals_reference(c, np.abs(a64).sum(keepdims=True))


def test_any_strides_are_honoured(handle, rng):
    a, c = Strided(rng, SHAPE, (50, 1, 6)), Strided(rng, REDUCED, (1, 1, 4))
    reduction(Op.ADD).reduce(handle, a.bound, c.bound)
    c.assert_became(a.values.sum(1, keepdims=True))


def test_nan_propagates_and_a_tie_gives_the_first_index(handle):
    values = np.ones(SHAPE)
    values[1, 3, 2] = np.nan
    c, indices = rocm.empty(REDUCED), rocm.empty(REDUCED, "uint32")
    reduction(Op.MAX).reduce(handle, on_device(values)[0], c, indices=indices)
    np.testing.assert_array_equal(c.to_numpy(), values.max(1, keepdims=True))
    np.testing.assert_array_equal(indices.to_numpy(), values.argmax(1, keepdims=True))


def test_indices_are_required_exactly_when_they_are_written(handle):
    a, c, indices = rocm.empty(SHAPE), rocm.empty(REDUCED), rocm.empty(REDUCED, "int32")
    with pytest.raises(ValueError, match="indices is required"):
        reduction(Op.MAX).reduce(handle, a, c)
    with pytest.raises(ValueError, match="Indices are written only by"):
        reduction(Op.ADD).reduce(handle, a, c, indices=indices)
    with pytest.raises(ValueError, match="indices must have at least 84 bytes"):
        reduction(Op.MAX).reduce(handle, a, c, indices=rocm.empty(20, "int32"))
    with pytest.raises(TypeError, match="indices must be an array of int32"):
        reduction(Op.MAX).reduce(handle, a, c, indices=rocm.empty(REDUCED, "int64"))


@pytest.mark.parametrize("bits", [8, 16, 64])
def test_the_library_declines_other_index_types(bits):
    with pytest.raises(StatusError, match="miopenSetReduceTensorDescriptor"):
        reduction(Op.MAX, indices_type=IndicesType[f"INDICES_{bits}BIT"])


def test_indices_need_a_contiguous_output(handle, rng):
    """They would be written with the strides of c, past the end of their buffer."""
    c, indices = Strided(rng, REDUCED, (20, 1, 1)).bound, rocm.empty(REDUCED, "int32")
    with pytest.raises(ValueError, match="must be contiguous"):
        reduction(Op.MAX).reduce(handle, rocm.empty(SHAPE), c, indices=indices)


def test_integer_arithmetic_that_would_truncate_is_refused(handle, rng):
    total = reduction(Op.ADD, DataType.INT32)
    (a, a64), c = on_device(rng.integers(-99, 99, SHAPE), "int8"), rocm.empty(REDUCED, "int32")
    total.reduce(handle, a, c, alpha=2)
    assert_equals_reference(c, 2 * a64.sum(1, keepdims=True))
    with pytest.raises(ValueError, match="whole scalars"):
        total.reduce(handle, a, c, alpha=0.5)
    with pytest.raises(ValueError, match="needs an integer a"):
        total.reduce(handle, rocm.empty(SHAPE), c)
    with pytest.raises(ValueError, match="At most 1024 int8"):
        total.reduce(handle, rocm.empty((3, 1025, 7), "int8"), c)


@pytest.mark.parametrize("shape", [(3, 2, 7), (3, 7), (3, 1, 7, 1)])
def test_a_shape_that_is_no_reduction_is_refused(handle, shape):
    total = reduction(Op.ADD)
    for call in total.reduce, total.get_indices_size, total.get_workspace_size:
        with pytest.raises(ValueError, match="Each size of c"):
            call(handle, rocm.empty(SHAPE), rocm.empty(shape))


def test_other_limits(handle):
    total, a = reduction(Op.ADD), rocm.empty(SHAPE)
    with pytest.raises(ValueError, match="workspace must have at least"):
        total.reduce(handle, a, rocm.empty(REDUCED), workspace=rocm.empty(8, "uint8"))
    with pytest.raises(ValueError, match="rank must be at most 6"):
        total.reduce(handle, rocm.empty((2,) * 7), rocm.empty((1,) * 7))
    with pytest.raises(StatusError, match="miopenReduceTensor"):
        total.reduce(handle, a, rocm.empty(SHAPE))
