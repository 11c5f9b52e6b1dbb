"""Calls that the library misreads, and still reports as a success.

Each is made raw, to show that its launch is that of a different call, and then wrapped, to see it
refused. When a release mends one, its test fails and the spec can allow the call.
"""

import ctypes
import struct

import pytest

from rocbind import hipblaslt
from rocbind.device import rocm
from rocbind.hipblaslt import DataType, MatmulMatrixScale, Order, PointerMode, raw

from .support import descriptor, layout, memory, search

SIZE = 32
ONE = struct.pack("<f4x", 1)


@pytest.fixture(scope="module")
def buffers():
    return [memory(2 * 8 * SIZE * SIZE) for _ in range(4)]


def square(data_type="R_16F", **attributes):
    return layout(data_type, SIZE, SIZE, SIZE, **attributes)


class Matmul:
    def __init__(self, desc=None, layouts=None, alpha=None, algo=None):
        self.desc, self.layouts = desc or descriptor(), layouts or [square()] * 4
        self.alpha, self.algo = alpha, algo

    def raw(self, handle, buffers):
        a, b, c, d = zip((each.as_raw() for each in buffers), self.layouts, strict=True)
        alpha = ONE if self.alpha is None else self.alpha.as_raw()
        raw.hipblasLtMatmul.check(
            handle, self.desc, alpha, *a, *b, ONE, *c, *d, self.algo, None, 0, None
        )

    def wrapped(self, handle, buffers):
        bound = map(hipblaslt.MatrixLayout.bind, self.layouts, buffers)
        alpha = 1 if self.alpha is None else self.alpha
        hipblaslt.matmul(handle, self.desc, *bound, alpha=alpha, algo=self.algo)


class Transform:
    def __init__(self, layouts):
        self.desc = hipblaslt.MatrixTransformDescriptor(DataType.R_32F)
        self.layouts = layouts

    def raw(self, handle, buffers):
        a, b, c = zip((each.as_raw() for each in buffers), self.layouts, strict=False)
        raw.hipblasLtMatrixTransform.check(handle, self.desc, ONE, *a, ONE, *b, *c, None)

    def wrapped(self, handle, buffers):
        bound = map(hipblaslt.MatrixLayout.bind, self.layouts, buffers)
        hipblaslt.matrix_transform(handle, self.desc, *bound)


@pytest.fixture
def assert_misread(handle, buffers, launches):
    def check(call, taken_for, message):
        taken_for.wrapped(handle, buffers)
        launches.clear()
        for each in call, taken_for:
            each.raw(handle, buffers)
        assert launches[0] == launches[1]
        with pytest.raises(ValueError, match=message):
            call.wrapped(handle, buffers)

    return check


@pytest.mark.parametrize(
    ("position", "order"), [*((each, Order.ROW) for each in range(4)), (3, Order.COL16_4R8)]
)
def test_matmul_ignores_the_order(assert_misread, position, order):
    layouts = [square(order=order if each == position else Order.COL) for each in range(4)]
    assert_misread(Matmul(layouts=layouts), Matmul(), "column order")


def test_matmul_takes_the_device_pointer_mode_for_a_vector(assert_misread):
    modes, alpha = (PointerMode.DEVICE, PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST), rocm.empty(SIZE)
    calls = [Matmul(descriptor(pointer_mode=each), alpha=alpha) for each in modes]
    assert_misread(*calls, "DEVICE pointer mode")


def test_matmul_runs_any_algorithm_on_any_types(assert_misread, handle):
    halves = dict.fromkeys("abcd", square())
    algo = search(handle, descriptor(), halves)[0].algo
    assert_misread(Matmul(layouts=[square("R_32F")] * 4, algo=algo), Matmul(algo=algo), "algo must")


def test_matmul_reads_a_float_alpha_as_an_integer(assert_misread):
    layouts = [square("R_8I")] * 4
    calls = Matmul(layouts=layouts), Matmul(descriptor("COMPUTE_32I"), layouts)
    assert_misread(*calls, "COMPUTE_32I")


def test_matmul_gives_a_float64_kernel_float32_scalars(handle, buffers, launches):
    call = Matmul(layouts=[square("R_64F")] * 4)
    call.raw(handle, buffers)
    assert "_D_B_" in launches[0].kernel
    assert launches[0].has("2f", 1, 1)
    with pytest.raises(ValueError, match="COMPUTE_64F"):
        call.wrapped(handle, buffers)


def test_matmul_in_float16_scales_a_vector_alpha_by_zero(handle, buffers, launches):
    desc = descriptor("COMPUTE_16F", pointer_mode=PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST)
    call = Matmul(desc, alpha=rocm.empty(SIZE))
    call.raw(handle, buffers)
    assert launches[0].has("2fQ", 0, 0, call.alpha)
    with pytest.raises(ValueError, match="COMPUTE_16F"):
        call.wrapped(handle, buffers)


def test_matmul_reads_block_scales_of_float8_as_one_number(assert_misread):
    scales = {"a_scale_pointer": memory(SIZE), "b_scale_pointer": memory(SIZE)}
    blocks = dict.fromkeys(("a_scale_mode", "b_scale_mode"), MatmulMatrixScale.VEC32_UE8M0)
    layouts = [square("R_8F_E4M3")] * 4
    calls = Matmul(descriptor(**scales, **blocks), layouts), Matmul(descriptor(**scales), layouts)
    assert_misread(*calls, "VEC32_UE8M0")


def test_matmul_ignores_the_aux_scale(assert_misread):
    call = Matmul(descriptor(epilogue_aux_scale_pointer=rocm.empty(1)))
    assert_misread(call, Matmul(), "epilogue_aux_scale_pointer")


def test_matmul_drops_the_high_bits_of_a_batch_offset(handle, buffers, launches):
    batch, offset = square(batch_count=2), ctypes.c_int64((1 << 32) + 4096)
    key = hipblaslt.MatrixLayoutAttribute.STRIDED_BATCH_OFFSET
    with pytest.raises(ValueError, match="strided_batch_offset"):
        batch.set_attribute(key, offset.value)
    raw.hipblasLtMatrixLayoutSetAttribute.check(batch, key, ctypes.byref(offset), 8)
    Matmul(layouts=[batch] * 4).raw(handle, buffers)
    assert launches[0].has("8I", *(SIZE, 4096) * 4)


def test_a_transform_takes_every_type_from_a(assert_misread):
    call = Transform([square("R_32F"), square("R_32F"), square("R_16F")])
    assert_misread(call, Transform([square("R_32F")] * 3), "type")


def test_a_transform_takes_every_batch_offset_from_a(assert_misread):
    near, far = (square(batch_count=2, strided_batch_offset=each) for each in (1024, 2048))
    assert_misread(Transform([near, far, near]), Transform([near] * 3), "batch offset")
