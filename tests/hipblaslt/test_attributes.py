"""Every attribute, on the real library: those that it gives back, and those that it does not."""

import ctypes
from enum import IntEnum

import pytest

from rocbind import StateError, StatusError, hipblaslt
from rocbind.device import rocm
from rocbind.hipblaslt import DataType, MatmulMatrixScale, raw
from rocbind.runtime.attributes import Unreadable

from .support import descriptor, layout

FAMILIES = {
    "MatrixLayout": (hipblaslt.MatrixLayoutAttribute, lambda: layout("R_32F", 3, 4, 5)),
    "MatmulDesc": (hipblaslt.MatmulDescriptorAttribute, descriptor),
    "MatmulPreference": (hipblaslt.MatmulPreferenceAttribute, hipblaslt.MatmulPreference),
    "MatrixTransformDesc": (
        hipblaslt.MatrixTransformDescriptorAttribute,
        lambda: hipblaslt.MatrixTransformDescriptor(DataType.R_32F),
    ),
}
KEYS = [(family, key.name) for family, (keys, _) in FAMILIES.items() for key in keys]


def another_value(name, value):
    if name.endswith("_pointer"):
        return rocm.empty(4)
    if "_type" in name:
        return DataType.R_16BF
    if name.endswith("_scale_mode"):
        return MatmulMatrixScale.OUTER_VEC_32F
    if isinstance(value, IntEnum):
        return next(each for each in type(value) if each != value)
    return value + 3


def test_there_are_35():
    assert len(KEYS) == 35


@pytest.mark.parametrize(("family", "member"), KEYS)
def test_an_attribute_round_trips_and_has_its_size_in_the_library(family, member):
    keys, make = FAMILIES[family]
    target, key = make(), keys[member]
    name, attribute = next(
        (name, each) for name, each in vars(type(target)).items() if getattr(each, "key", 0) is key
    )
    size, written = ctypes.sizeof(attribute.kind.ctype), ctypes.c_size_t()
    room = ctypes.create_string_buffer(8)
    get = getattr(raw, f"hipblasLt{family}GetAttribute")
    status = get(target, key, room, size, ctypes.byref(written))
    if isinstance(attribute, Unreadable):
        assert status == hipblaslt.Status.INVALID_VALUE
    else:
        assert (status, written.value) == (hipblaslt.Status.SUCCESS, size)

    default = target.get_attribute(key)
    value = another_value(name, default)
    setattr(target, name, value)
    read = target.get_attribute(key)
    assert read is value or (read, type(read)) == (value, type(value))
    target.set_attribute(key, default)
    assert getattr(target, name) == default


def test_a_new_descriptor_reads_as_its_defaults():
    made, desc = layout("R_16F", 3, 4, 5), descriptor()
    assert (made.data_type, made.rows, made.cols, made.ld) == (DataType.R_16F, 3, 4, 5)
    assert (made.order, made.batch_count) == (hipblaslt.Order.COL, 1)
    assert (desc.transpose_a, desc.epilogue) == (hipblaslt.Operation.N, hipblaslt.Epilogue.DEFAULT)
    assert desc.bias_data_type is desc.compute_input_type_a_ext is desc.d_scale_pointer is None
    assert desc.a_scale_mode is MatmulMatrixScale.SCALAR_32F


def test_what_other_code_has_set_is_not_guessed():
    pointer = raw.hipblasLtMatrixLayout_t()
    raw.hipblasLtMatrixLayoutCreate.check(ctypes.byref(pointer), DataType.R_32F, 3, 4, 3)
    borrowed = hipblaslt.MatrixLayout.from_raw(ctypes.cast(pointer, ctypes.c_void_p).value)
    assert borrowed.batch_count == 1
    for name in "rows", "order":
        with pytest.raises(StateError, match=f"{name} is not known"):
            getattr(borrowed, name)
    raw.hipblasLtMatrixLayoutDestroy.check(pointer)


def test_a_value_that_the_library_declines_is_not_remembered():
    desc = descriptor()
    with pytest.raises(StatusError, match="INVALID_VALUE"):
        desc.a_scale_mode = MatmulMatrixScale.VEC128_32F
    assert desc.a_scale_mode is MatmulMatrixScale.SCALAR_32F


def test_closing_twice_is_harmless_and_use_after_it_raises():
    for _, make in FAMILIES.values():
        with make() as made:
            made.get_attribute(1)
        made.close()
        with pytest.raises(StateError, match="closed"):
            made.get_attribute(1)
