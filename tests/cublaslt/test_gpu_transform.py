"""`matrix_transform`, against NumPy."""

from itertools import product

import numpy as np
import pytest

from rocbind import cublaslt
from rocbind.cublaslt import DataType, Operation, Order, PointerMode

from .support import (
    LIBRARIES_AND_TYPES,
    assert_computed,
    layout,
    random,
    unwritten,
    upload,
    with_attributes,
)

pytestmark = pytest.mark.gpu


def descriptor(**attributes):
    return with_attributes(cublaslt.MatrixTransformDescriptor(DataType.R_32F), **attributes)


@pytest.mark.parametrize(("library", "dtype"), LIBRARIES_AND_TYPES)
@pytest.mark.parametrize("batch", [(), (3,)])
def test_orders_and_transposes(handle, rng, library, dtype, batch):
    for a_order, b_order, c_order in product(("row", "col"), repeat=3):
        for flip_a, flip_b in product((False, True), repeat=2):
            a, x = random(rng, batch + ((19, 37) if flip_a else (37, 19)), dtype, a_order, library)
            b, y = random(rng, batch + ((19, 37) if flip_b else (37, 19)), dtype, b_order, library)
            c = unwritten((*batch, 37, 19), dtype, c_order, library)
            desc = descriptor(transpose_a=Operation(flip_a), transpose_b=Operation(flip_b))
            cublaslt.matrix_transform(handle, desc, a, b, c, alpha=0.5, beta=-2)
            assert_computed(c, 0.5 * (x.mT if flip_a else x) - 2 * (y.mT if flip_b else y))


def test_it_converts_order_and_type_with_no_b(handle, rng):
    (a, x), c = random(rng, (37, 19)), unwritten((37, 19), "float16", "col")
    cublaslt.matrix_transform(handle, descriptor(), a, None, c)
    assert_computed(c, x)


def test_either_input_may_be_the_output(handle, rng):
    (a, x), (b, y) = random(rng, (137, 219)), random(rng, (137, 219))
    cublaslt.matrix_transform(handle, descriptor(), a, b, a, alpha=2, beta=1)
    cublaslt.matrix_transform(handle, descriptor(), a, b, b, beta=3)
    assert_computed(a, 2 * x + y)
    assert_computed(b, 2 * x + 4 * y)


def test_it_conjugates_complex_numbers(handle, rng):
    x = rng.standard_normal((8, 5, 2)) @ [1, 1j]
    c = upload(np.zeros((5, 8)), "complex64")
    desc = descriptor(scale_type=DataType.C_32F, transpose_a=Operation.C)
    cublaslt.matrix_transform(handle, desc, upload(x, "complex64"), None, c, alpha=1j)
    assert_computed(c, 1j * x.conj().T, 1e-5)


def test_scalars_on_the_device(handle, rng):
    (a, x), (b, y), c = random(rng, (37, 19)), random(rng, (37, 19)), unwritten((37, 19))
    (alpha, p), (beta, q) = random(rng, (1,)), random(rng, (1,))
    desc = descriptor(pointer_mode=PointerMode.DEVICE)
    cublaslt.matrix_transform(handle, desc, a, b, c, alpha=alpha, beta=beta)
    assert_computed(c, p * x + q * y)


@pytest.mark.parametrize(
    ("order", "ld"),
    [(Order.COL32, 32 * 37), (Order.COL4_4R2_8C, 32 * 40), (Order.COL32_2R_4R4, 32 * 64)],
)
def test_tiled_orders_fit_the_buffer_that_is_demanded(handle, rng, order, ld):
    import cupy

    values, memory = rng.integers(1, 128, (37, 45)), cupy.zeros(4 * ld, "int8")
    tiled = layout("R_8I", 37, 45, ld, order=order)
    with pytest.raises(ValueError, match=f"needs {2 * ld}"):
        tiled.bind(memory[: 2 * ld - 1])
    source = upload(values, "int8")
    cublaslt.matrix_transform(handle, descriptor(), source, None, tiled.bind(memory[: 2 * ld]))
    stored, beyond = np.split(memory.get(), 2)
    assert sorted(stored[stored != 0]) == sorted(values.flat)
    assert not beyond.any()
