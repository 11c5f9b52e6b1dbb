"""Matrix layouts: what they say of an array, and which buffers they take."""

import pytest

from rocbind import cublaslt
from rocbind.cublaslt import BatchMode, DataType, IntegerWidth, MatrixLayout, Order
from tests.support import InterfaceArray

from .support import layout, loaded_version, raises_before


def strided(shape, strides):
    return InterfaceArray(shape, strides=tuple(4 * each for each in strides))


@pytest.mark.parametrize(
    ("shape", "strides", "order", "ld", "offset"),
    [
        ((3, 4), (4, 1), Order.ROW, 4, 0),
        ((3, 4), (1, 3), Order.COL, 3, 0),
        ((3, 4), (10, 1), Order.ROW, 10, 0),
        ((3, 4), (1, 10), Order.COL, 10, 0),
        ((3, 4), (0, 1), Order.ROW, 0, 0),
        ((3, 1), (7, 5), Order.ROW, 7, 0),
        ((1, 4), (5, 7), Order.COL, 7, 0),
        ((3, 0), (0, 1), Order.ROW, 1, 0),
        ((2, 3, 4), (12, 4, 1), Order.ROW, 4, 12),
        ((2, 3, 4), (20, 1, 3), Order.COL, 3, 20),
        ((2, 3, 4), (4, 8, 1), Order.ROW, 8, 4),
        ((2, 3, 4), (0, 4, 1), Order.ROW, 4, 0),
    ],
)
def test_an_array_is_described_as_it_lies(shape, strides, order, ld, offset):
    array = strided(shape, strides)
    made = MatrixLayout.from_array(array)
    assert (made.data_type, made.rows, made.cols) == (DataType.R_32F, *shape[-2:])
    assert (made.order, made.ld, made.strided_batch_offset) == (order, ld, offset)
    assert made.batch_count == (shape[0] if len(shape) == 3 else 1)
    assert made.bind(array).buffer is array


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (InterfaceArray(()), ValueError, "rank 2"),
        (InterfaceArray((4,)), ValueError, "rank 2"),
        (InterfaceArray((2, 2, 2, 2)), ValueError, "rank 2"),
        (InterfaceArray((0, 2, 2)), ValueError, "empty"),
        (strided((3, 4), (8, 2)), ValueError, "rows or the columns must be contiguous"),
        (InterfaceArray((2, 2), "|b1"), TypeError, "no bool"),
    ],
)
def test_an_array_that_is_no_matrix_is_refused(array, error, message):
    with pytest.raises(error, match=message):
        MatrixLayout.from_array(array)


@pytest.mark.parametrize(
    ("arguments", "error", "name"),
    [
        ((999, 3, 4, 3), ValueError, "data_type"),
        ((0, 2**64 - 1, 4, 3), ValueError, "rows"),
        ((0, 2**64 + 3, 4, 3), OverflowError, "rows"),
        ((0, 3, 4, -5), ValueError, "ld"),
        ((0, 3, 4, 2), ValueError, "ld"),
    ],
)
def test_sizes_that_the_library_would_accept_are_refused(arguments, error, name):
    with pytest.raises(error, match=name):
        MatrixLayout(*arguments)


@pytest.mark.parametrize(
    ("arguments", "attributes", "nbytes"),
    [
        (("R_32F", 3, 4, 5), {}, 4 * 18),
        (("R_32F", 3, 4, 5), {"order": Order.ROW}, 4 * 14),
        (("R_32F", 3, 4, 0), {}, 4 * 3),
        (("R_16F", 3, 4, 3), {"batch_count": 3, "strided_batch_offset": 100}, 2 * 212),
        (("R_4F_E2M1", 3, 5, 3), {}, 8),
        (("R_8I", 2, 33, 64), {"order": Order.COL32}, 128),
        (("R_8I", 1, 33, 256), {"order": Order.COL4_4R2_8C}, 512),
        (("R_8I", 1, 33, 2048), {"order": Order.COL32_2R_4R4}, 3072),
        (("C_16F", 3, 4, 3), {"plane_offset": 100}, 124),
        (
            ("C_16F", 3, 4, 3),
            {"plane_offset": 24, "batch_count": 2, "strided_batch_offset": 24},
            96,
        ),
    ],
)
def test_a_buffer_must_reach_the_last_element(arguments, attributes, nbytes):
    made = layout(*arguments, **attributes)
    made.bind(InterfaceArray((nbytes,), "|u1"))
    with pytest.raises(ValueError, match=f"needs {nbytes}"):
        made.bind(InterfaceArray((nbytes - 1,), "|u1"))


@pytest.mark.parametrize(
    ("arguments", "attributes", "message"),
    [
        (("R_32F", 4, 3, 3), {}, "ld must span"),
        (("R_32F", 3, 4, 3), {"order": Order.ROW}, "ld must span"),
        (("R_8I", 2, 33, 63), {"order": Order.COL32}, "ld must span"),
        (("R_32F", 3, 4, 3), {"plane_offset": 48}, "complex"),
        (("C_32F", 3, 4, 3), {"plane_offset": 50}, "whole number"),
    ],
)
def test_a_layout_that_makes_no_sense_takes_no_buffer(arguments, attributes, message):
    with pytest.raises(ValueError, match=message):
        layout(*arguments, **attributes).bind(0x10000)


def test_a_batch_of_addresses_is_bound_to_integers():
    with raises_before((12, 9, 0)):
        made = layout("R_32F", 30, 40, 30, batch_count=3, batch_mode=BatchMode.POINTER_ARRAY)
        made.bind(InterfaceArray((3,), "<i8"))
        with pytest.raises(ValueError, match="needs 24"):
            made.bind(InterfaceArray((2,), "<i8"))
        with pytest.raises(TypeError, match="float32"):
            made.bind(InterfaceArray((30, 40)))


@pytest.mark.parametrize(
    ("typestr", "width"), [("<i4", IntegerWidth.WIDTH_32), ("<i8", IntegerWidth.WIDTH_64)]
)
def test_a_grouped_layout_takes_its_count_and_widths_from_its_arrays(typestr, width):
    arrays = [InterfaceArray((5,), typestr, 0x1000 * each) for each in (1, 2, 3)]
    with raises_before((13, 2, 0)):
        made = MatrixLayout.create_grouped(DataType.R_16BF, *arrays)
        assert (made.batch_mode, made.batch_count) == (BatchMode.GROUPED, 5)
        assert made.rows_cols_array_integer_width is made.ld_array_integer_width is width
        assert [made.rows_array, made.cols_array, made.ld_array] == arrays


@pytest.mark.parametrize(
    ("rows", "others", "error", "message"),
    [
        (InterfaceArray((4,), "<i4"), InterfaceArray((5,), "<i4"), ValueError, "one length"),
        (InterfaceArray((5,), "<i8"), InterfaceArray((5,), "<i4"), ValueError, "all be int32"),
        (InterfaceArray((5,), "<f4"), InterfaceArray((5,), "<f4"), ValueError, "all be int32"),
        (InterfaceArray((0,), "<i4"), InterfaceArray((0,), "<i4"), ValueError, "a vector"),
        (InterfaceArray((5, 1), "<i4"), InterfaceArray((5, 1), "<i4"), ValueError, "a vector"),
        (InterfaceArray((5,), "<i4", 0), InterfaceArray((5,), "<i4"), ValueError, "no memory"),
        (
            InterfaceArray((5,), "<i4", strides=(8,)),
            InterfaceArray((5,), "<i4"),
            ValueError,
            "rows",
        ),
        (None, InterfaceArray((5,), "<i4"), TypeError, "rows"),
    ],
)
def test_group_arrays_must_agree(rows, others, error, message):
    with pytest.raises(error, match=message):
        MatrixLayout.create_grouped(DataType.R_16BF, rows, others, others)


def test_a_group_cannot_outgrow_its_arrays():
    sizes, addresses = InterfaceArray((5,), "<i4"), InterfaceArray((9,), "<i8")
    with raises_before((13, 2, 0)):
        made = cublaslt.MatrixLayout.create_grouped(DataType.R_16BF, sizes, sizes, sizes)
    if loaded_version() < (13, 2, 0):
        return
    made.batch_count = 4
    with pytest.raises(ValueError, match="batch_count"):
        made.batch_count = 6
    made.bind(addresses)
    for name, spoiled, right in [
        ("ld_array", InterfaceArray((3,), "<i4"), sizes),
        ("cols_array", None, sizes),
        ("ld_array_integer_width", IntegerWidth.WIDTH_64, IntegerWidth.WIDTH_32),
    ]:
        setattr(made, name, spoiled)
        with pytest.raises(ValueError, match="must each hold batch_count"):
            made.bind(addresses)
        setattr(made, name, right)
