import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.layer_support import declined_by, zeros
from tests.miopen.support import channels_last, gradient, random
from tests.support import assert_equals_reference


def test_glu(handle, rng):
    def glu(values):
        return values[:2] / (1 + np.exp(-values[2:]))

    (x, x64), (dy, dy64) = random(rng, (4, 6)), random(rng, (2, 6))
    y, dx = rocm.empty((2, 6)), rocm.empty((4, 6))
    miopen.glu_forward(handle, x, y, 0)
    miopen.glu_backward(handle, x, dy, dx, 0)
    assert_equals_reference(y, glu(x64))
    assert_equals_reference(dx, gradient(lambda v: (glu(v) * dy64).sum(), x64))


def test_glu_declines_a_later_axis_and_refuses_an_odd_one(handle):
    with declined_by("miopenGLUForward"):
        miopen.glu_forward(handle, zeros((4, 6)), zeros((4, 3)), 1)
    with pytest.raises(ValueError, match="even size"):
        miopen.glu_forward(handle, zeros((5, 6)), zeros((2, 6)), 0)


@pytest.mark.parametrize(
    ("shape", "angles"),
    [((2, 3, 2, 4), (3, 2, 4)), ((2, 3, 2, 4), (1, 1, 2, 4)), ((8, 64), (64,))],
)
def test_rope(handle, rng, shape, angles):
    (x, x64), (dy, dy64) = random(rng, shape), random(rng, shape)
    (cos, cos64), (sin, sin64) = random(rng, angles), random(rng, angles)

    def rope(values):
        turned = np.stack([-values[..., 1::2], values[..., ::2]], -1).reshape(shape)
        return values * cos64 + turned * sin64

    y, dx = rocm.empty(shape), rocm.empty(shape)
    miopen.rope_forward(handle, x, cos, sin, y)
    miopen.rope_backward(handle, dy, cos, sin, dx)
    assert_equals_reference(y, rope(x64))
    assert_equals_reference(dx, gradient(lambda v: (rope(v) * dy64).sum(), x64))


@pytest.mark.parametrize(
    ("shape", "angles", "dtype", "message"),
    [
        ((3, 2, 4), (3, 1, 4), "float32", "last sizes of x"),
        ((3, 4), (2, 3, 4), "float32", "last sizes of x"),
        ((3, 5), (5,), "float32", "even size"),
        ((5, 64), (64,), "float32", "leaves the end unwritten"),
        ((3, 4), (4,), "bfloat16", "float32 or float16"),
    ],
)
def test_rope_refuses_what_miopen_gets_wrong(handle, shape, angles, dtype, message):
    cos = zeros(angles, dtype)
    with pytest.raises(ValueError, match=message):
        miopen.rope_forward(handle, zeros(shape, dtype), cos, cos, zeros(shape, dtype))


@pytest.mark.parametrize("weights", [1, 6])
def test_prelu_backward_in_mixed_layouts(handle, rng, weights):
    shape = (2, 6, 5, 5)
    x64, (dy, dy64), (w, w64) = random(rng, shape)[1], random(rng, shape), random(rng, weights)
    x, dx, dw = channels_last(x64), channels_last(np.zeros(shape)), rocm.empty(weights)
    workspace = rocm.empty(miopen.get_prelu_backward_workspace_size(handle, x, w), "uint8")
    miopen.prelu_backward(handle, x, w, dy, dx, dw, workspace=workspace)
    assert_equals_reference(dx, dy64 * np.where(x64 > 0, 1, w64[:, None, None]))
    per_channel = (np.minimum(x64, 0) * dy64).sum((0, 2, 3))
    assert_equals_reference(dw, per_channel.reshape(weights, -1).sum(1))


def test_prelu_refusals(handle):
    x, dx = zeros((2, 3)), zeros((2, 3))
    with pytest.raises(ValueError, match="one for each channel"):
        miopen.prelu_backward(handle, x, zeros(2), x, dx, zeros(2))
    with pytest.raises(ValueError, match="dinput must have shape"):  # MIOpen never looks at it
        miopen.prelu_backward(handle, x, zeros(3), x, zeros((1, 3)), zeros(3))
