import numpy as np
import pytest

import rocbind
from rocbind.device import rocm
from rocbind.miopen import ActivationDescriptor
from rocbind.miopen import ActivationMode as Mode
from tests.miopen.layer_support import with_gaps, zeros
from tests.miopen.support import channels_last, loaded_release, random
from tests.support import assert_equals_reference

ALPHA, BETA, GAMMA = 0.25, 0.75, 3.0
FUNCTIONS = {
    Mode.PASTHRU: lambda x: x,
    Mode.LOGISTIC: lambda x: 1 / (1 + np.exp(-x)),
    Mode.TANH: lambda x: BETA * np.tanh(ALPHA * x),
    Mode.RELU: lambda x: np.maximum(x, 0),
    Mode.SOFTRELU: lambda x: np.log1p(np.exp(x)),
    Mode.ABS: np.abs,
    Mode.POWER: lambda x: np.maximum(ALPHA + BETA * x, 0) ** GAMMA,
    Mode.CLIPPEDRELU: lambda x: np.clip(x, 0, ALPHA),
    Mode.LEAKYRELU: lambda x: np.where(x > 0, x, ALPHA * x),
    Mode.ELU: lambda x: np.where(x > 0, x, ALPHA * np.expm1(x)),
}


@pytest.fixture
def relu():
    return ActivationDescriptor(Mode.RELU, 0, 0, 0)


def test_settings_read_back_once_set():
    activation = ActivationDescriptor()
    with pytest.raises(rocbind.StateError):
        activation.get()
    with pytest.raises(ValueError, match="mode"):
        activation.set(99, 0, 0, 0)
    activation.set(Mode.TANH, alpha=ALPHA, beta=BETA, gamma=GAMMA)
    assert activation.get() == (Mode.TANH, ALPHA, BETA, GAMMA)


@pytest.mark.parametrize("mode", FUNCTIONS)
def test_every_mode(handle, rng, mode):
    activation, function = ActivationDescriptor(mode, ALPHA, BETA, GAMMA), FUNCTIONS[mode]
    (x, x64), (dy, dy64) = random(rng, (2, 3, 4, 5)), random(rng, (2, 3, 4, 5))
    y, dx = rocm.empty(x.shape), rocm.empty(x.shape)
    activation.forward(handle, x, y)
    assert_equals_reference(y, function(x64))
    if mode == Mode.POWER:
        with pytest.raises(ValueError, match="POWER ignores dy"):
            activation.backward(handle, y, dy, x, dx)
        return
    activation.backward(handle, y, dy, x, dx)
    assert_equals_reference(dx, dy64 * (function(x64 + 1e-7) - function(x64 - 1e-7)) / 2e-7)


def test_clamp_is_new_and_has_no_kernel_of_its_own(handle):
    if loaded_release() == "6.4.3":
        with pytest.raises(rocbind.UnsupportedError):
            ActivationDescriptor(Mode.CLAMP, ALPHA, BETA, 0)
        return
    with pytest.raises(rocbind.StatusError):  # the kernel's source misspells a name
        ActivationDescriptor(Mode.CLAMP, ALPHA, BETA, 0).forward(handle, zeros(4), zeros(4))


@pytest.mark.parametrize(("shape", "dtype"), [((8,), "float16"), ((2,) * 6, "float32")])
def test_any_rank_in_place(handle, rng, relu, shape, dtype):
    (x, x64), (dy, dy64) = random(rng, shape, dtype), random(rng, shape, dtype)
    relu.forward(handle, x, x)
    relu.backward(handle, x, dy, x, dy)
    assert_equals_reference(x, np.maximum(x64, 0))
    assert_equals_reference(dy, dy64 * (x64 > 0))


def test_shapes_that_miopen_files_under_one_key(handle, rng, relu):
    for shape in (11, 4), (1, 444):
        (x, x64), y, dx = random(rng, shape), rocm.empty(shape), rocm.empty(shape)
        relu.forward(handle, x, y)
        relu.backward(handle, y, x, x, dx)
        assert_equals_reference(y, np.maximum(x64, 0))
        assert_equals_reference(dx, np.maximum(x64, 0))


def test_channels_last(handle, rng, relu):
    values = rng.standard_normal((2, 3, 4, 5))
    x, y = channels_last(values), channels_last(0 * values)
    relu.forward(handle, x, y)
    assert_equals_reference(y, np.maximum(values, 0))
    with pytest.raises(ValueError, match="y must have strides"):
        relu.forward(handle, x, zeros(values.shape))


def test_refusals(handle, relu):
    with pytest.raises(ValueError, match="x must be dense"):
        relu.forward(handle, with_gaps(2, 4), with_gaps(2, 4))
    with pytest.raises(ValueError, match="y must have dtype"):
        relu.forward(handle, zeros(4), zeros(4, "float16"))
    with pytest.raises(ValueError, match="alpha must be 1"):
        relu.forward(handle, zeros(4), zeros(4), alpha=2)


def test_a_prepared_call(handle, rng, relu):
    (x, x64), y = random(rng, (3, 4)), rocm.empty((3, 4))
    rocbind.prepare(relu.forward, handle, x, y)()
    assert_equals_reference(y, np.maximum(x64, 0))
