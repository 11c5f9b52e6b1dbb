"""What descriptors keep alive, and algorithms as values."""

import copy
import gc
import weakref

import pytest

from rocbind import StateError, cublaslt
from tests.support import InterfaceArray

from .support import blank_algo, descriptor, layout, raises_before


@pytest.mark.parametrize(
    "make", [descriptor, cublaslt.MatmulPreference, lambda: layout("R_8I", 1, 1, 1)]
)
def test_a_closed_descriptor_can_only_be_closed_again(make):
    with make() as made:
        assert made.get_attribute(1) is not None
    made.close()
    with pytest.raises(StateError, match="closed"):
        made.get_attribute(1)
    with pytest.raises(StateError, match="closed"):
        made.set_attribute(1, 0)


def test_a_descriptor_keeps_an_array_until_it_is_replaced_or_closed():
    desc = descriptor(bias_pointer=InterfaceArray((4,)), a_scale_pointer=InterfaceArray((1,)))
    bias, scale = weakref.ref(desc.bias_pointer), weakref.ref(desc.a_scale_pointer)
    gc.collect()
    assert bias() is not None
    desc.bias_pointer = None
    assert (bias(), scale() is None) == (None, False)
    desc.close()
    assert scale() is None


def test_a_grouped_layout_keeps_its_arrays():
    with raises_before((13, 2, 0)):
        made = cublaslt.MatrixLayout.create_grouped(
            cublaslt.DataType.R_16F, *(InterfaceArray((2,), "<i4") for _ in range(3))
        )
        arrays = [weakref.ref(each) for each in (made.rows_array, made.cols_array, made.ld_array)]
        gc.collect()
        assert all(each() for each in arrays)
        made.close()
        assert not any(each() for each in arrays)


def test_an_emulation_descriptor_outlives_its_close_while_a_matmul_descriptor_has_it():
    with raises_before((13, 1, 0)):
        with cublaslt.EmulationDescriptor() as emulation:
            emulation.max_mantissa_bit_count = 55
            desc = descriptor(emulation_descriptor=emulation)
        successors = [cublaslt.EmulationDescriptor() for _ in range(8)]
        borrowed = desc.emulation_descriptor
        assert borrowed.as_raw() not in [each.as_raw() for each in successors]
        desc.emulation_descriptor.close()
        assert borrowed.max_mantissa_bit_count == 55
        desc.close()
        with pytest.raises(StateError):
            borrowed.strategy = cublaslt.EmulationStrategy.EAGER


def test_a_copy_of_an_algorithm_is_equal_until_it_is_changed():
    algo = blank_algo()
    algo.tile_id = cublaslt.MatmulTile.TILE_128X128
    twin = copy.copy(algo)
    assert twin == algo
    twin.splitk_num = 4
    assert twin != algo
    assert (algo.splitk_num, twin.tile_id) == (0, cublaslt.MatmulTile.TILE_128X128)
