"""What reaches the kernel of `matrix_transform`. No kernel runs: see recorder.py."""

import pytest

from rocbind import StatusError, hipblaslt
from rocbind.device import rocm
from rocbind.hipblaslt import DataType, Operation, PointerMode

from .support import M, N, columns, layout, with_attributes


def descriptor(**attributes):
    return with_attributes(hipblaslt.MatrixTransformDescriptor(DataType.R_32F), **attributes)


@pytest.mark.parametrize("operation", [Operation.T, Operation.C])
def test_orders_sizes_and_scalars(handle, launches, operation):
    a, b, c = rocm.empty((3, N, M)), columns(M, N, "float32", (3,)), rocm.empty((3, M, N))
    desc = descriptor(transpose_a=operation)
    hipblaslt.matrix_transform(handle, desc, a, b, c, alpha=0.5, beta=-2)
    (launch,) = launches
    assert launch.kernel.startswith("Transform_S_S_101_")  # 1 is row order.
    assert launch.grid[2] == 3
    assert launch.has("3Qf4xQf4xQ", c, a, b, 0.5, 0, -2, 0)
    assert launch.has("6I2?", M, N, M, M, N, M * N, True, False)


def test_scalars_on_the_device(handle, launches):
    a, b, alpha, beta = rocm.empty((M, N)), rocm.empty((M, N)), rocm.empty(1), rocm.empty(1)
    desc = descriptor(pointer_mode=PointerMode.DEVICE)
    hipblaslt.matrix_transform(handle, desc, a, b, a, alpha=alpha, beta=beta)
    assert launches[0].has("3Qf4xQf4xQ", a, a, b, 1, alpha, 1, beta)


def test_b_may_be_left_out(handle, launches):
    a, c = columns(M, N), rocm.empty((M, N), "float16")
    hipblaslt.matrix_transform(handle, descriptor(), a, None, c)
    assert launches[0].has("3Q", c, a, 0)
    with pytest.raises(ValueError, match="b is required"):
        hipblaslt.matrix_transform(handle, descriptor(), a, None, c, beta=1)


def test_a_type_with_no_kernel_is_a_status_error(handle):
    a, c = (columns(M, N, "float64") for _ in range(2))
    with pytest.raises(StatusError, match="hipblasLtMatrixTransform failed"):
        hipblaslt.matrix_transform(handle, descriptor(), a, None, c)


def test_what_the_kernel_cannot_do_is_refused(handle):
    c, huge = rocm.empty((8, 8)), layout("R_32F", 8, 8, 1 << 30).bind(1 << 40)
    vector = descriptor(pointer_mode=PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST)
    for desc, a, message in [
        (descriptor(), rocm.empty((8, 9)), "a, as transpose_a"),
        (descriptor(), huge, r"2 \*\* 32 elements"),
        (descriptor(transpose_a=Operation.T), c, "not be transposed"),
        (vector, rocm.empty((8, 8)), "HOST or the DEVICE"),
    ]:
        with pytest.raises(ValueError, match=message):
            hipblaslt.matrix_transform(handle, desc, a, None, c)
