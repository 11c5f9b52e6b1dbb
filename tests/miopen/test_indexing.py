import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.layer_support import column_major, declined_by, zeros
from tests.miopen.support import random
from tests.support import assert_equals_reference


@pytest.mark.parametrize(
    ("shapes", "dim", "dtype"),
    [
        ([(2, 250_000), (2, 250_001)], 1, "float32"),
        ([(1, 200_001), (2, 200_001), (2, 200_001)], 0, "float16"),
    ],
)
def test_cat(handle, rng, shapes, dim, dtype):
    xs, values = zip(*(random(rng, shape, dtype) for shape in shapes), strict=True)
    expected = np.concatenate(values, dim)
    y = rocm.empty(expected.shape, dtype)
    miopen.cat_forward(handle, xs, y, dim)
    assert_equals_reference(y, expected, tolerance=0)


def test_cat_declines_a_small_result(handle):
    with declined_by("miopenCatForward"):
        miopen.cat_forward(handle, [zeros((2, 3)), zeros((2, 4))], zeros((2, 7)), 1)


def test_cat_refusals(handle):
    x, y = zeros((2, 3)), zeros((2, 6))
    for xs in [x, zeros((3, 3))], [x, zeros((2, 3), "float16")], [x, column_major(np.ones((2, 3)))]:
        with pytest.raises(ValueError, match="Each of xs"):
            miopen.cat_forward(handle, xs, y, 1)
    for xs in [], [x], [x, x, x]:
        with pytest.raises(ValueError, match="add up"):
            miopen.cat_forward(handle, xs, y, 1)
    with pytest.raises(ValueError, match="pairs of bytes"):
        miopen.cat_forward(handle, [zeros(3, "int8")] * 2, zeros(6, "int8"), 0)


def getitem_backward(handle, dy, index, dx, axis, **options):
    error = zeros(1, "int32")
    miopen.getitem_backward(
        handle, dy, [rocm.to_device(index, "int32")], dx, error, [axis], **options
    )
    return error.to_numpy()[0]


@pytest.mark.parametrize(("axis", "dtype"), [(0, "float32"), (2, "float32"), (1, "float16")])
def test_getitem_adds_up_repeated_and_negative_indices(handle, rng, axis, dtype):
    index, (dx, expected) = [2, 0, -1, 2, 1, -3], random(rng, (3, 4, 5), dtype)
    dy, dy64 = random(rng, expected.take(index, axis).shape, dtype)
    assert getitem_backward(handle, dy, index, dx, axis) == 0
    np.add.at(expected, (*[slice(None)] * axis, index), dy64)
    assert_equals_reference(dx, expected)


def test_getitem_with_a_slice_of_another_axis(handle, rng):
    dy64, expected = random(rng, (2, 3))[1], np.zeros((4, 7))
    dx = column_major(expected)
    getitem_backward(handle, column_major(dy64), [3, 1], dx, 0, slices=[1, 0, 6, 2])
    expected[[3, 1], :6:2] = dy64
    assert_equals_reference(dx, expected)


def test_the_scratch_of_getitem_holds_each_index_and_the_axis(handle):
    assert miopen.get_getitem_workspace_size(handle, [zeros(6, "int32")]) == 28


@pytest.mark.parametrize(
    ("indices", "options", "message"),
    [
        ([(2, "int64")], {}, "at most 256 int32"),
        ([(257, "int32")], {}, "at most 256 int32"),
        ([(2, "int32")] * 2, {}, "one array of indices"),
        ([(3, "int32")], {}, "dy must have shape"),
        ([(2, "int32")], {"offset": 1}, "offset"),
        ([(2, "int32")], {"slices": [1, 1, 3, 1]}, "Each slice"),
        ([(2, "int32")], {"slices": [1, 0, 3, 0]}, "Each slice"),
        ([(2, "int32")], {"slices": [0, 0, 2, 1]}, "Each slice"),
        ([(2, "int32")], {"slices": [1, 0, 3]}, "Each slice"),
    ],
)
def test_getitem_refuses_what_miopen_gets_wrong(handle, indices, options, message):
    dy, dx, error = zeros((2, 3)), zeros((4, 3)), zeros(1, "int32")
    indices = [zeros(*each) for each in indices]
    with pytest.raises(ValueError, match=message):
        miopen.getitem_backward(handle, dy, indices, dx, error, [0], **options)
