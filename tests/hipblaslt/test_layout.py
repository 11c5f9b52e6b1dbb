"""Matrix layouts: what they say of an array, and which buffers they take."""

import pytest

from rocbind.hipblaslt import DataType, MatrixLayout, Order
from tests.support import InterfaceArray

from .support import layout, memory


@pytest.mark.parametrize(
    ("shape", "strides", "order", "ld", "offset"),
    [
        ((3, 4), (4, 1), Order.ROW, 4, 0),
        ((3, 4), (1, 10), Order.COL, 10, 0),
        ((3, 4), (1, 0), Order.COL, 0, 0),
        ((3, 1), (1, 1), Order.COL, 3, 0),
        ((3, 1), (7, 5), Order.ROW, 7, 0),
        ((1, 4), (4, 1), Order.COL, 1, 0),
        ((1, 4), (5, 7), Order.COL, 7, 0),
        ((1, 1), (5, 7), Order.COL, 1, 0),
        ((3, 0), (1, 3), Order.COL, 3, 0),
        ((2, 3, 4), (20, 1, 3), Order.COL, 3, 20),
        ((2, 3, 1), (5, 1, 1), Order.COL, 3, 5),
    ],
)
def test_an_array_is_described_as_it_lies(shape, strides, order, ld, offset):
    array = InterfaceArray(shape, strides=tuple(4 * each for each in strides))
    made = MatrixLayout.from_array(array)
    assert (made.data_type, made.rows, made.cols) == (DataType.R_32F, *shape[-2:])
    assert (made.order, made.ld, made.strided_batch_offset) == (order, ld, offset)
    assert made.bind(array).buffer is array


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (InterfaceArray(()), ValueError, "rank 2"),
        (InterfaceArray((4,)), ValueError, "rank 2"),
        (InterfaceArray((3, 4), strides=(32, 8)), ValueError, "must be contiguous"),
        (InterfaceArray((2, 2), "<c8"), TypeError, "no complex64"),
        (InterfaceArray((2, 2), strides=(4, 4 << 32)), ValueError, "ld must be at most"),
        (InterfaceArray((2, 2, 2), strides=(4 << 32, 4, 8)), ValueError, "strided_batch_offset"),
    ],
)
def test_an_array_that_the_library_cannot_address_is_refused(array, error, message):
    with pytest.raises(error, match=message):
        MatrixLayout.from_array(array)


@pytest.mark.parametrize(
    ("arguments", "attributes", "nbytes"),
    [
        (("R_32F", 3, 4, 5), {}, 4 * 18),
        (("R_32F", 3, 4, 5), {"order": Order.ROW}, 4 * 14),
        (("R_16F", 3, 4, 3), {"batch_count": 3, "strided_batch_offset": 100}, 2 * 212),
        (("R_16F", 32, 16, 32), {"order": Order.COL16_4R8}, 2 * 512),
    ],
)
def test_a_buffer_must_reach_the_last_element(arguments, attributes, nbytes):
    made = layout(*arguments, **attributes)
    made.bind(memory(nbytes))
    with pytest.raises(ValueError, match=f"needs {nbytes}"):
        made.bind(memory(nbytes - 1))


@pytest.mark.parametrize(
    ("arguments", "order", "message"),
    [
        ((4, 3, 3), Order.COL, "ld must span"),
        ((3, 4, 3), Order.ROW, "ld must span"),
        ((48, 16, 48), Order.COL16_4R8, "whole tiles"),
        ((32, 24, 32), Order.COL16_4R8, "whole tiles"),
    ],
)
def test_a_layout_that_makes_no_sense_takes_no_buffer(arguments, order, message):
    with pytest.raises(ValueError, match=message):
        layout("R_16F", *arguments, order=order).bind(memory(4096))
