import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import SoftmaxAlgorithm as Algorithm
from rocbind.miopen import SoftmaxMode as Mode
from tests.miopen.layer_support import zeros
from tests.miopen.support import gradient, random
from tests.support import assert_equals_reference


def softmax(values, axes=1):
    return np.exp(values) / np.exp(values).sum(axes, keepdims=True)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((2, 3, 4, 2), "float32"),
        ((2, 3, 2, 2, 2), "float32"),
        ((2, 300), "float32"),
        ((4, 3), "float16"),
    ],
)
def test_along_the_second_axis_in_place(handle, rng, shape, dtype):
    (x, x64), (dy, dy64) = random(rng, shape, dtype), random(rng, shape, dtype)
    miopen.softmax_forward(handle, x, x)
    miopen.softmax_backward(handle, x, dy, dy)
    assert_equals_reference(x, softmax(x64))
    assert_equals_reference(dy, gradient(lambda v: (softmax(v) * dy64).sum(), x64))


@pytest.mark.parametrize(
    ("algorithm", "mode"), [(Algorithm.FAST, Mode.INSTANCE), (Algorithm.LOG, Mode.CHANNEL)]
)
def test_algorithms_and_modes(handle, rng, algorithm, mode):
    def reference(values):
        result = softmax(values, 1 if mode == Mode.CHANNEL else (1, 2))
        return np.log(result) if algorithm == Algorithm.LOG else result

    (x, x64), (dy, dy64) = random(rng, (2, 3, 4)), random(rng, (2, 3, 4))
    y, dx = rocm.empty(x.shape), rocm.empty(x.shape)
    miopen.softmax_forward_v2(handle, x, y, algorithm, mode)
    miopen.softmax_backward_v2(handle, y, dy, dx, algorithm, mode)
    assert_equals_reference(y, reference(x64))
    assert_equals_reference(dx, gradient(lambda v: (reference(v) * dy64).sum(), x64))


def test_alpha_and_beta_blend(handle, rng):
    (x, x64), (y, y64) = random(rng, (4, 3)), random(rng, (4, 3))
    miopen.softmax_forward(handle, x, y, alpha=2, beta=0.5)
    assert_equals_reference(y, 2 * softmax(x64) + 0.5 * y64)


@pytest.mark.parametrize("length", [16, 33, 257])
def test_whole_samples_which_have_kernels_of_their_own_unless_scaled(handle, rng, length):
    (x, x64), y = random(rng, (3, length)), rocm.empty((3, length))
    for alpha in 1, 2, 1:
        miopen.softmax_forward_v2(handle, x, y, Algorithm.ACCURATE, Mode.INSTANCE, alpha=alpha)
        assert_equals_reference(y, alpha * softmax(x64))


def test_refusals(handle):
    with pytest.raises(ValueError, match="rank must be at least 2"):
        miopen.softmax_forward(handle, zeros(4), zeros(4))
    with pytest.raises(ValueError, match="type must be"):
        miopen.softmax_forward(handle, zeros((2, 4), "float64"), zeros((2, 4), "float64"))


def test_sizes_past_24_bits_are_refused(handle):
    x = rocm.empty((9_000_000, 1), "float16")
    with pytest.raises(ValueError, match="8 million"):
        miopen.softmax_forward(handle, x, x)
    x = rocm.empty((1, 3000, 3000), "float16")
    with pytest.raises(ValueError, match="8 million"):
        miopen.softmax_forward_v2(handle, x, x, Algorithm.LOG, Mode.INSTANCE)
