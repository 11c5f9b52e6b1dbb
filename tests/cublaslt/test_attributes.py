"""Every attribute, on the real library: its size, its values, and the releases that have it."""

import ctypes
from enum import IntEnum

import pytest

from rocbind import UnsupportedError, cublaslt
from rocbind.cublaslt import DataType, raw
from tests.support import InterfaceArray

from .support import blank_algo, current_members, descriptor, layout, loaded_version, raises_before

FAMILIES = {
    cublaslt.MatrixLayoutAttribute: ("MatrixLayout", lambda: layout("R_32F", 3, 4, 5)),
    cublaslt.MatmulDescriptorAttribute: ("MatmulDesc", descriptor),
    cublaslt.MatrixTransformDescriptorAttribute: (
        "MatrixTransformDesc",
        lambda: cublaslt.MatrixTransformDescriptor(DataType.R_32F),
    ),
    cublaslt.EmulationDescriptorAttribute: ("EmulationDesc", cublaslt.EmulationDescriptor),
    cublaslt.MatmulPreferenceAttribute: ("MatmulPreference", cublaslt.MatmulPreference),
    cublaslt.MatmulAlgoConfigAttribute: ("MatmulAlgoConfig", blank_algo),
}
KEYS = current_members(*FAMILIES)

# What came after 12.8, from the headers of each release.
NEW_ATTRIBUTES = {
    (12, 9, 0): "BATCH_MODE",
    (13, 1, 0): "EMULATION_DESCRIPTOR",
    (13, 2, 0): """
        ROWS_ARRAY COLS_ARRAY LD_ARRAY ROWS_COLS_ARRAY_INTEGER_WIDTH LD_ARRAY_INTEGER_WIDTH
        ALPHA_BATCH_STRIDE BETA_BATCH_STRIDE GROUPED_AVERAGE_REDUCTION_DIM
        GROUPED_DESC_D_AVERAGE_ROWS GROUPED_DESC_D_AVERAGE_COLS""",
    (13, 8, 0): "BATCH_INVARIANCE_FLAGS",
    (13, 11, 0): "A_EQUALS_B",
}


def since(key):
    if isinstance(key, cublaslt.EmulationDescriptorAttribute):
        return 13, 1, 0
    return next((each for each, names in NEW_ATTRIBUTES.items() if key.name in names.split()), ())


def properties(cls):
    return {name: each for name, each in vars(cls).items() if hasattr(each, "key")}


def property_of(target, key):
    return next(pair for pair in properties(type(target)).items() if pair[1].key is key)


def another_value(name, value):
    if name.endswith(("_pointer", "_array")):
        return InterfaceArray((4,), "<i4" if "mantissa" in name else "<f4", 0x7F12_3456_7800)
    if name.endswith("data_type"):
        return DataType.R_16BF
    if name == "emulation_descriptor":
        return cublaslt.EmulationDescriptor()
    if isinstance(value, IntEnum):
        return next(each for each in type(value) if each != value)
    if type(value) is bool:
        return not value
    return value + 3 if type(value) in (int, float) else type(value)(2)


def test_all_103_attributes_are_properties():
    classes = [each for each in vars(cublaslt).values() if hasattr(each, "get_attribute")]
    keys = [each.key for cls in classes for each in properties(cls).values()]
    assert len(keys) == 103
    assert set(map(repr, keys)) == set(
        map(repr, [*KEYS, *current_members(cublaslt.MatmulAlgoCapAttribute)])
    )


@pytest.mark.parametrize("key", KEYS, ids=lambda key: f"{type(key).__name__}.{key.name}")
def test_an_attribute_has_its_size_in_the_library_and_round_trips(key):
    c_name, make = FAMILIES[type(key)]
    with raises_before(since(key)):
        target = make()
        default = target.get_attribute(key)
    if loaded_version() < since(key):
        return
    name, attribute = property_of(target, key)
    size = ctypes.c_size_t()
    getattr(raw, f"cublasLt{c_name}GetAttribute").check(target, key, None, 0, ctypes.byref(size))
    assert size.value == ctypes.sizeof(attribute.kind.ctype)

    if name == "id":
        with pytest.raises(AttributeError, match="read-only"):
            target.id = 1
        return
    value = another_value(name, default)
    setattr(target, name, value)
    read = target.get_attribute(key)
    if name == "emulation_descriptor":
        assert read.as_raw() == value.as_raw()
    else:
        assert (read, type(read)) == (value, type(value))
        assert read != default
    target.set_attribute(key, default)
    assert getattr(target, name) == default


def test_the_attributes_that_release_13_removed_are_raw_only():
    error = UnsupportedError if loaded_version() >= (13,) else ValueError
    with pytest.raises(error, match="ATOMIC_SYNC"):
        descriptor().get_attribute(cublaslt.MatmulDescriptorAttribute.ATOMIC_SYNC_NUM_CHUNKS_D_ROWS)


def test_a_member_that_the_release_lacks_is_not_passed_on():
    with raises_before((13, 11, 0)):
        assert descriptor(a_scale_mode=cublaslt.MatmulMatrixScale.VEC16_UE5M3).a_scale_mode == 8
    with raises_before((13, 2, 0) if loaded_version() >= (12, 9, 0) else (12, 9, 0)):
        assert layout("R_32F", 1, 1, 1, batch_mode=cublaslt.BatchMode.GROUPED).batch_mode == 2


def test_setting_an_attribute_that_the_release_lacks_names_both_releases():
    if loaded_version() >= (13, 11, 0):
        assert cublaslt.MatmulPreference().a_equals_b is False
        return
    with pytest.raises(UnsupportedError, match=rf"13\.11\.0.*loaded is .*{loaded_version()[0]}\."):
        cublaslt.MatmulPreference().a_equals_b = True


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("epilogue", 12345, ValueError),
        ("epilogue", -1, ValueError),
        ("epilogue", cublaslt.Epilogue.RELU | cublaslt.Epilogue.GELU, ValueError),
        ("compute_type", DataType.R_32F, TypeError),
        ("bias_data_type", -1, ValueError),
        ("fast_accum", 2, ValueError),
        ("bias_batch_stride", 1.0, TypeError),
        ("bias_batch_stride", 2**63, OverflowError),
        ("bias_pointer", [1, 2], TypeError),
        ("amax_d_pointer", InterfaceArray((1,), "<f2"), ValueError),
        ("amax_d_pointer", InterfaceArray((1,), read_only=True), ValueError),
        ("bias_pointer", InterfaceArray((4,), strides=(8,)), ValueError),
    ],
)
def test_a_value_that_the_library_would_store_unchecked_is_refused(name, value, error):
    desc = descriptor()
    before = getattr(desc, name)
    with pytest.raises(error, match=name):
        setattr(desc, name, value)
    assert getattr(desc, name) == before


def test_an_attribute_of_another_class_is_refused():
    preference = cublaslt.MatmulPreference()
    with pytest.raises(TypeError, match="attribute"):
        preference.set_attribute(cublaslt.MatrixLayoutAttribute.ORDER, 1)
    assert preference.max_workspace_bytes == 0


def test_the_default_masks_allow_everything_and_can_be_set_again():
    preference = cublaslt.MatmulPreference()
    assert preference.impl_mask == 2**64 - 1
    assert cublaslt.ReductionScheme.INPLACE in preference.reduction_scheme_mask
    preference.impl_mask = cublaslt.NumericalImplFlags.GAUSSIAN | cublaslt.NumericalImplFlags.FMA
    assert preference.impl_mask == 2**32 + 1


def test_an_algorithm_has_one_reduction_scheme():
    with pytest.raises(ValueError, match="single scheme"):
        blank_algo().reduction_scheme = cublaslt.ReductionScheme.MASK
