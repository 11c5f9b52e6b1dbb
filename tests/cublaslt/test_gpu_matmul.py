"""Products of every type, order and batch, against NumPy."""

import re
from itertools import product

import numpy as np
import pytest

from rocbind import StatusError, cublaslt
from rocbind.cublaslt import BatchMode, Operation, PointerMode
from rocbind.device import cuda
from tests.support import CHECKOUT, run_python

from .support import (
    LIBRARIES_AND_TYPES,
    assert_computed,
    descriptor,
    layout,
    random,
    unwritten,
    upload,
    with_attributes,
)

pytestmark = pytest.mark.gpu

ORDERS = ("row", "col")


@pytest.mark.parametrize(("library", "dtype"), LIBRARIES_AND_TYPES)
@pytest.mark.parametrize("batch", [(), (3,)])
@pytest.mark.parametrize(("m", "n", "k"), [(37, 19, 53), (64, 128, 32)])
def test_orders_and_transposes(handle, rng, library, dtype, batch, m, n, k):
    for a_order, b_order, d_order in product(ORDERS, repeat=3):
        for flip_a, flip_b in product((False, True), repeat=2):
            a, x = random(rng, batch + ((k, m) if flip_a else (m, k)), dtype, a_order, library)
            b, y = random(rng, batch + ((n, k) if flip_b else (k, n)), dtype, b_order, library)
            c, z = random(rng, (*batch, m, n), dtype, d_order, library)
            d = unwritten(z.shape, dtype, d_order, library)
            desc = descriptor(transpose_a=Operation(flip_a), transpose_b=Operation(flip_b))
            cublaslt.matmul(handle, desc, a, b, c, d, alpha=0.5, beta=-2)
            assert_computed(d, 0.5 * (x.mT if flip_a else x) @ (y.mT if flip_b else y) - 2 * z)


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (1, 7, 5), (7, 1, 5), (7, 5, 1)])
@pytest.mark.parametrize("order", ORDERS)
def test_single_rows_and_columns_with_no_c(handle, rng, m, n, k, order):
    (a, x), (b, y) = random(rng, (m, k), order=order), random(rng, (k, n), order=order)
    d = unwritten((m, n), order=order)
    cublaslt.matmul(handle, descriptor(), a, b, None, d)
    assert_computed(d, x @ y)


def test_c_may_be_d(handle, rng):
    (a, x), (b, y), (d, z) = random(rng, (9, 5)), random(rng, (5, 7)), random(rng, (9, 7))
    cublaslt.matmul(handle, descriptor(), a, b, d, d, beta=1)
    assert_computed(d, x @ y + z)


def test_an_ld_of_zero_repeats_a_column_of_c(handle, rng):
    (a, x), (b, y), (c, z) = random(rng, (8, 4)), random(rng, (4, 12)), random(rng, (8, 1))
    d = unwritten((8, 12), order="col")
    cublaslt.matmul(handle, descriptor(), a, b, layout("R_32F", 8, 12, 0).bind(c), d, beta=1)
    assert_computed(d, x @ y + z)


def test_a_batch_offset_of_zero_repeats_a_matrix(handle, rng):
    (a, x), (b, y) = random(rng, (3, 9, 5)), random(rng, (5, 7))
    repeated = with_attributes(cublaslt.MatrixLayout.from_array(b), batch_count=3)
    d = unwritten((3, 9, 7))
    cublaslt.matmul(handle, descriptor(), a, repeated.bind(b), None, d)
    assert_computed(d, x @ y)


def test_a_batch_of_addresses(handle, rng):
    def batch(arrays):
        described = cublaslt.MatrixLayout.from_array(arrays[0])
        with_attributes(described, batch_count=len(arrays), batch_mode=BatchMode.POINTER_ARRAY)
        return described.bind(cuda.to_device([each.as_raw() for each in arrays], "int64"))

    a, xs = zip(*(random(rng, (32, 16), "float16", "col") for _ in range(3)), strict=True)
    b, ys = zip(*(random(rng, (16, 8), "float16", "col") for _ in range(3)), strict=True)
    d = [unwritten((32, 8), "float16", "col") for _ in range(3)]
    cublaslt.matmul(handle, descriptor(), batch(a), batch(b), None, batch(d))
    for each, x, y in zip(d, xs, ys, strict=True):
        assert_computed(each, x @ y)


@pytest.mark.parametrize(
    ("dtype", "compute_type", "scale_type", "tolerance"),
    [("float64", "COMPUTE_64F", "R_64F", 1e-12), ("float16", "COMPUTE_16F", "R_16F", 1e-2)],
)
def test_alpha_and_beta_take_the_scale_type(
    handle, rng, dtype, compute_type, scale_type, tolerance
):
    (a, x), (b, y), (d, z) = (random(rng, (8, 8), dtype) for _ in range(3))
    cublaslt.matmul(handle, descriptor(compute_type, scale_type), a, b, d, d, alpha=0.3, beta=0.7)
    assert_computed(d, 0.3 * x @ y + 0.7 * z, tolerance)


def test_complex_numbers(handle, rng):
    x, y, z = rng.standard_normal((3, 8, 8, 2)) @ [1, 1j]
    a, b, d = (upload(each, "complex128", "col") for each in (x, y, z))
    desc = descriptor("COMPUTE_64F", "C_64F", transpose_a=Operation.C)
    cublaslt.matmul(handle, desc, a, b, d, d, alpha=1 + 2j, beta=-1j)
    assert_computed(d, (1 + 2j) * x.conj().T @ y - 1j * z, 1e-12)


def test_planar_complex_numbers(handle, rng):
    (a, x), (b, y) = (random(rng, (2, 16, 16), "float16") for _ in range(2))
    d = unwritten((2, 16, 16), "float16")
    planar = layout("C_16F", 16, 16, 16, plane_offset=16 * 16 * 2)
    desc = descriptor(scale_type="C_32F")
    cublaslt.matmul(handle, desc, planar.bind(a), planar.bind(b), None, planar.bind(d))
    transposed = (y[0] + 1j * y[1]) @ (x[0] + 1j * x[1])
    assert_computed(d, np.stack([transposed.real, transposed.imag]))


def test_integers_are_exact(handle, rng):
    x, y = rng.integers(-128, 128, (2, 32, 32))
    d = upload(np.zeros((32, 32)), "int32", "col")
    desc = descriptor("COMPUTE_32I", "R_32I", transpose_a=Operation.T)
    a, b = upload(x, "int8", "col"), upload(y, "int8", "col")
    cublaslt.matmul(handle, desc, a, b, None, d, alpha=3)
    assert_computed(d, 3 * x.T @ y, 0)


def test_emulated_float64_reports_its_mantissa_bits(handle, rng):
    bits = cuda.to_device([0], "int32")
    emulation = with_attributes(
        cublaslt.EmulationDescriptor(),
        strategy=cublaslt.EmulationStrategy.EAGER,
        mantissa_bit_count_pointer=bits,
    )
    desc = descriptor("COMPUTE_64F_EMULATED_FIXEDPOINT", "R_64F", emulation_descriptor=emulation)
    emulation.close()
    (a, x), (b, y) = (random(rng, (256, 256), "float64", "col") for _ in range(2))
    d = unwritten((256, 256), "float64", "col")
    # With the default workspace, cuBLASLt does not emulate.
    cublaslt.matmul(handle, desc, a, b, None, d, workspace=cuda.empty(1 << 30, "uint8"))
    assert_computed(d, x @ y)
    assert bits.to_numpy()[0] >= 53


def test_scalars_on_the_device(handle, rng):
    shapes = (3, 32, 16), (3, 16, 8), (3, 32, 8)
    (a, x), (b, y), (d, z) = (random(rng, each, "float16", "col") for each in shapes)
    (alpha, p), (beta, q) = random(rng, (1,)), random(rng, (1,))
    desc = descriptor(pointer_mode=PointerMode.DEVICE)
    cublaslt.matmul(handle, desc, a, b, d, d, alpha=alpha, beta=beta)
    assert_computed(d, p * (x @ y) + q * z)


@pytest.mark.parametrize("beta", [0, 2])
def test_an_alpha_for_each_row(handle, rng, beta):
    mode = PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST
    (x, y, z), p = rng.integers(-1, 2, (3, 32, 32)), rng.integers(1, 4, (32, 1))
    a, b, d = (upload(each, "int8", "col") for each in (x, y, z))
    desc = descriptor("COMPUTE_32I", pointer_mode=mode, transpose_a=Operation.T)
    cublaslt.matmul(handle, desc, a, b, d, d, alpha=upload(p), beta=beta)
    assert_computed(d, p * (x.T @ y) + beta * z, 0)


def test_types_that_the_library_declines_are_a_status_error(handle, rng):
    (a, _), (b, _) = random(rng, (8, 8), "float16"), random(rng, (8, 8), "float64")
    with pytest.raises(StatusError, match=r"cublasLtMatmul.*(NOT_SUPPORTED|INVALID_VALUE)"):
        cublaslt.matmul(handle, descriptor(), a, b, None, unwritten((8, 8)))


def test_the_example():
    result = run_python(CHECKOUT / "examples/matmul.py", PYTHONPATH=str(CHECKOUT))
    assert result.returncode == 0, result.stderr
    assert float(re.search(r"NumPy: (\S+)", result.stdout)[1]) < 1e-3
