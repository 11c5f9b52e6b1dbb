import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from rocbind import StatusError
from rocbind.device import rocm
from rocbind.miopen import DataType, LRNDescriptor, LRNMode, Status, TensorDescriptor
from tests.miopen.support import channels_last, gradient, random
from tests.support import CHECKOUT, assert_equals_reference, run_python

CROSS, WITHIN = LRNMode.CROSS_CHANNEL, LRNMode.WITHIN_CHANNEL
ALPHA, BETA, K = 0.7, 0.75, 2.0
SHAPE = (2, 7, 3, 5)


def reference(x, mode, n):
    """An even window reaches one further forward than back. Outside the tensor is zero."""
    mean = x * x
    for axis in (1,) if mode is CROSS else (2, 3):
        padding = [((n - 1) // 2, n // 2) if each == axis else (0, 0) for each in range(4)]
        mean = sliding_window_view(np.pad(mean, padding), n, axis).mean(-1)
    return x / (K + ALPHA * mean) ** BETA


@pytest.fixture
def lrn():
    return LRNDescriptor(CROSS, 5, ALPHA, BETA, K)


def test_round_trip(lrn):
    assert lrn.get() == (CROSS, 5, ALPHA, BETA, K)
    lrn.set(WITHIN, n=3, alpha=1e-4, beta=0.5, k=1)
    assert lrn.get()._asdict() == {"mode": WITHIN, "n": 3, "alpha": 1e-4, "beta": 0.5, "k": 1}


@pytest.mark.parametrize(
    ("mode", "n", "shape", "dtype"),
    [
        (CROSS, 5, SHAPE, "float32"),
        (CROSS, 5, SHAPE, "float16"),
        (CROSS, 4, (1, 6, 2, 3), "float32"),
        (CROSS, 5, (2, 3, 1, 3), "float32"),
        (WITHIN, 3, SHAPE, "float32"),
        (WITHIN, 3, SHAPE, "float16"),
        (WITHIN, 4, (1, 1, 11, 19), "float32"),
    ],
)
def test_forward_and_backward(handle, rng, mode, n, shape, dtype):
    lrn = LRNDescriptor(mode, n, ALPHA, BETA, K)
    (x, x64), (dy, dy64) = random(rng, shape, dtype), random(rng, shape, dtype)
    y, dx = rocm.empty(shape, dtype), rocm.empty(shape, dtype)
    workspace = rocm.empty(lrn.get_workspace_size(y), "uint8")
    lrn.forward(handle, x, y, do_backward=True, workspace=workspace)
    assert_equals_reference(y, reference(x64, mode, n))
    lrn.backward(handle, y, dy, x, dx, workspace)
    assert_equals_reference(dx, gradient(lambda at: (reference(at, mode, n) * dy64).sum(), x64))


def test_inference_needs_no_workspace(handle, rng, lrn):
    (x, x64), y = random(rng, SHAPE), rocm.empty(SHAPE)
    lrn.forward(handle, TensorDescriptor.new_4d(DataType.FLOAT, *SHAPE).bind(x), y)
    assert_equals_reference(y, reference(x64, CROSS, 5))


def test_the_size_query_takes_a_descriptor_or_an_array():
    y = rocm.empty(SHAPE, "float16")
    descriptor = TensorDescriptor.from_array(y)
    for described in y, descriptor, descriptor.bind(y), np.zeros(SHAPE):
        assert LRNDescriptor.get_workspace_size(described) == 4 * y.size
    with pytest.raises(ValueError, match="y must have rank 4"):
        LRNDescriptor.get_workspace_size(rocm.empty((2, 3)))


def test_channels_last_is_refused(handle, lrn):
    x, y, plain = channels_last(np.ones(SHAPE)), channels_last(np.ones(SHAPE)), rocm.empty(SHAPE)
    with pytest.raises(ValueError, match="x must be contiguous"):
        lrn.forward(handle, x, y)
    with pytest.raises(ValueError, match="y must be contiguous"):
        lrn.forward(handle, plain, y)
    with pytest.raises(ValueError, match="dx must be contiguous"):
        lrn.backward(handle, plain, plain, plain, y, plain)


@pytest.mark.parametrize("scalar", ["alpha", "beta"])
def test_scalars_that_miopen_ignores_are_refused(handle, lrn, scalar):
    x, y = rocm.empty(SHAPE), rocm.empty(SHAPE)
    with pytest.raises(ValueError, match=f"{scalar} must be"):
        lrn.forward(handle, x, y, **{scalar: 2})
    with pytest.raises(ValueError, match=f"{scalar} must be"):
        lrn.backward(handle, x, x, x, y, x, **{scalar: 2})


def test_the_workspace_goes_with_do_backward(handle, lrn):
    x, y, short = rocm.empty(SHAPE), rocm.empty(SHAPE), rocm.empty(839, "uint8")
    with pytest.raises(ValueError, match="workspace is required"):
        lrn.forward(handle, x, y, do_backward=True)
    with pytest.raises(ValueError, match="only with do_backward"):
        lrn.forward(handle, x, y, workspace=rocm.empty(SHAPE))
    with pytest.raises(ValueError, match="workspace must have at least 840 bytes"):
        lrn.forward(handle, x, y, do_backward=True, workspace=short)
    with pytest.raises(ValueError, match="workspace must have at least 840 bytes"):
        lrn.backward(handle, x, x, x, y, short)


def test_operands_that_disagree_are_refused(handle, lrn):
    x = rocm.empty(SHAPE)
    with pytest.raises(ValueError, match="y must have shape"):
        lrn.forward(handle, x, rocm.empty((2, 7, 5, 3)))
    with pytest.raises(ValueError, match="y must have dtype"):
        lrn.forward(handle, x, rocm.empty(SHAPE, "float16"))
    with pytest.raises(ValueError, match="x must have rank 4"):
        lrn.forward(handle, rocm.empty((2, 3)), rocm.empty((2, 3)))
    with pytest.raises(ValueError, match="y must not share memory with x"):
        lrn.forward(handle, x, x)


def test_backward_refuses_a_window_that_would_read_past_the_tensor(handle):
    x, dx = rocm.empty(SHAPE), rocm.empty(SHAPE)
    with pytest.raises(ValueError, match="wider than the tensor"):
        LRNDescriptor(CROSS, 16, ALPHA, BETA, K).backward(handle, x, x, x, dx, x)


def test_what_the_library_declines_is_a_status_error(handle):
    with pytest.raises(
        StatusError, match=f"Forward failed with {Status.UNKNOWN_ERROR.name}.*stderr"
    ):
        LRNDescriptor(CROSS, 5, ALPHA, BETA, 0).forward(
            handle, rocm.empty(SHAPE), rocm.empty(SHAPE)
        )


def test_a_method_refuses_another_class_as_self(handle):
    tensor = TensorDescriptor.new_4d(DataType.FLOAT, *SHAPE)
    for call in (
        lambda: LRNDescriptor.get(tensor),
        lambda: LRNDescriptor.set(tensor, CROSS, 5, ALPHA, BETA, K),
        lambda: LRNDescriptor.forward(tensor, handle, rocm.empty(SHAPE), rocm.empty(SHAPE)),
    ):
        with pytest.raises(TypeError, match="self must be a LRNDescriptor, not TensorDescriptor"):
            call()


def test_the_example():
    result = run_python(CHECKOUT / "examples/lrn.py")
    assert result.returncode == 0, result.stderr
    assert float(result.stdout.split()[-1]) < 1e-5
