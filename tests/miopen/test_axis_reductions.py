import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import ReduceCalculationNanPropagation as Nan
from rocbind.miopen import ReduceCalculationOp as Op
from rocbind.miopen import ReduceExtremeOp as Extreme
from tests.miopen.layer_support import column_major, declined_by, zeros
from tests.miopen.support import on_device, random
from tests.support import assert_equals_reference


@pytest.mark.parametrize(("shape", "dim"), [((3, 5, 7), 1), ((60, 1000), 0)])
def test_sum(handle, rng, shape, dim):
    x, x64 = random(rng, shape)
    y = rocm.empty(x64.sum(dim).shape)
    size = miopen.get_reduce_calculation_workspace_size(handle, x, dim, Op.SUM, y)
    workspace = rocm.empty(size, "uint8") if size else None
    miopen.reduce_calculation_forward(handle, Nan.KEEP_NAN, x, dim, Op.SUM, y, workspace=workspace)
    assert_equals_reference(y, x64.sum(dim))


@pytest.mark.parametrize(("nan", "expected"), [(Nan.KEEP_NAN, np.nan), (Nan.NAN_AS_ZERO, 3)])
def test_the_nan_options_do_what_they_are_called(handle, nan, expected):
    (x, _), y = on_device([[np.nan, 2], [3, 4]]), zeros(2)
    miopen.reduce_calculation_forward(handle, nan, x, 0, Op.SUM, y)
    np.testing.assert_array_equal(y.to_numpy(), [expected, 6])


def test_a_product_is_refused_and_the_last_axis_declined(handle):
    x = zeros((3, 4))
    with pytest.raises(ValueError, match="starts a product at 0"):
        miopen.reduce_calculation_forward(handle, Nan.KEEP_NAN, x, 0, Op.PROD, zeros(4))
    with pytest.raises(ValueError, match="y must have shape"):
        miopen.reduce_calculation_forward(handle, Nan.KEEP_NAN, x, 0, Op.SUM, zeros(3))
    with declined_by("miopenGetReduceCalculationWorkspaceSize"):
        miopen.reduce_calculation_forward(handle, Nan.KEEP_NAN, x, 1, Op.SUM, zeros(3))


@pytest.mark.parametrize("op", Extreme)
def test_extremes(handle, rng, op):
    (x, x64), indices = random(rng, (3, 5, 7)), rocm.empty((3, 7), "int32")
    y = rocm.empty((3, 7)) if op in (Extreme.MIN, Extreme.MAX) else None
    miopen.reduce_extreme_forward(handle, x, 1, op, y, indices)
    largest = op in (Extreme.MAX, Extreme.ARGMAX)
    assert_equals_reference(indices, x64.argmax(1) if largest else x64.argmin(1))
    if y is not None:
        assert_equals_reference(y, x64.max(1) if largest else x64.min(1))


def test_extreme_refusals(handle):
    x, y, indices = zeros((5, 7)), zeros(7), zeros(7, "int32")
    for op, values in (Extreme.MAX, None), (Extreme.ARGMAX, y):
        with pytest.raises(ValueError, match="y must be an array for MIN and MAX"):
            miopen.reduce_extreme_forward(handle, x, 0, op, values, indices)
    with pytest.raises(ValueError, match="indices must have dtype int32"):
        miopen.reduce_extreme_forward(handle, x, 0, Extreme.MAX, y, zeros(7, "int64"))
    with pytest.raises(ValueError, match="dim"):
        miopen.reduce_extreme_forward(handle, x, 2, Extreme.MAX, y, indices)
    with declined_by("miopenReduceExtremeForward"):
        miopen.reduce_extreme_forward(handle, x, 1, Extreme.ARGMAX, None, zeros(5, "int32"))


def test_kthvalue(handle, rng):
    (x, x64), y, indices = random(rng, (3, 400)), rocm.empty(3), rocm.empty(3, "int64")
    miopen.kthvalue_forward(handle, x, y, indices, 3)
    assert_equals_reference(y, np.sort(x64)[:, 2])
    assert_equals_reference(indices, np.argsort(x64)[:, 2])


def test_kthvalue_along_the_first_axis_of_a_column_major_array(handle, rng):
    x64 = random(rng, (400, 2, 3))[1]
    y, indices = rocm.empty((1, 2, 3)), column_major(np.zeros((1, 2, 3)), "int64")
    miopen.kthvalue_forward(handle, column_major(x64), y, indices, 400, dim=0, keep_dim=True)
    assert_equals_reference(y, x64.max(0, keepdims=True))
    assert_equals_reference(indices, x64.argmax(0, keepdims=True))


@pytest.mark.parametrize(("shape", "dim"), [((3, 9), 1), ((400, 3), 0)])
def test_kthvalue_declines_a_short_or_strided_axis(handle, shape, dim):
    with declined_by("miopenKthvalueForward"):
        miopen.kthvalue_forward(handle, zeros(shape), zeros(3), zeros(3, "int64"), 1, dim=dim)


def test_kthvalue_refusals(handle):
    x, y, indices = zeros((3, 400)), zeros(3), zeros(3, "int64")
    with pytest.raises(ValueError, match="indices must have dtype int64"):
        miopen.kthvalue_forward(handle, x, y, zeros(3, "int32"), 1)
    with pytest.raises(ValueError, match="k must be"):
        miopen.kthvalue_forward(handle, x, y, indices, 401)
    with pytest.raises(ValueError, match="dim must be"):
        miopen.kthvalue_forward(handle, x, y, indices, 1, dim=-3)
