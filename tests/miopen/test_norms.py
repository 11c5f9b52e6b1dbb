import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import NormMode as Mode
from tests.miopen.layer_support import declined_by, standardize, zeros
from tests.miopen.support import loaded_release, on_device, random
from tests.support import assert_equals_reference

# With many rows, the gradients of the weights are summed in two passes, through scratch.
FEW_ROWS, ONE_WIDE_ROW, MANY_ROWS = (4, 10), (1, 512), (40, 300)


def empty(*shapes, dtype="float32"):
    return [rocm.empty(shape, dtype) for shape in shapes]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_layer_norm_over_two_axes(handle, rng, dtype):
    (x, x64), (w, w64), (b, b64) = (random(rng, s, dtype) for s in [(4, 2, 5), (2, 5), (2, 5)])
    y, mean, rstd = empty(x.shape, 4, (4, 1, 1), dtype=dtype)
    miopen.layer_norm_forward(handle, Mode.WEIGHT_BIAS, x, w, b, 1, y, mean, rstd, epsilon=0.5)
    assert_equals_reference(y, standardize(x64, (1, 2), 0.5) * w64 + b64)
    assert_equals_reference(mean, x64.mean((1, 2)))
    assert_equals_reference(rstd, (x64.var((1, 2), keepdims=True) + 0.5) ** -0.5)


def test_layer_norm_without_weights(handle, rng):
    (x, x64), (w, _) = random(rng, FEW_ROWS), on_device(np.ones(10))
    y, mean, rstd = empty(FEW_ROWS, 4, 4)
    miopen.layer_norm_forward(handle, Mode.ELEMENTWISE_AFFINE, x, w, zeros(10), 1, y, mean, rstd)
    assert_equals_reference(y, standardize(x64, 1))


@pytest.mark.parametrize("shape", [FEW_ROWS, MANY_ROWS])
def test_layer_norm_backward(handle, rng, shape):
    (x, x64), (dy, dy64), (w, w64) = (random(rng, s) for s in (shape, shape, shape[1]))
    rstd64 = (x64.var(1, keepdims=True) + 1e-5) ** -0.5
    (mean, _), (rstd, _) = on_device(x64.mean(1)), on_device(rstd64)
    dx, dw, db = empty(shape, shape[1], shape[1])
    arguments = handle, Mode.WEIGHT_BIAS, dy, x, w, mean, rstd, 1, dx, dw, db
    if loaded_release() == "6.4.3":
        with pytest.raises(rocbind.UnsupportedError):
            miopen.layer_norm_backward(*arguments)
        return
    size = miopen.get_layer_norm_backward_workspace_size(*arguments)
    assert (size > 0) == (shape == MANY_ROWS)
    miopen.layer_norm_backward(*arguments, workspace=rocm.empty(size, "uint8") if size else None)
    normal, scaled = standardize(x64, 1), dy64 * w64
    along = normal * (scaled * normal).mean(1, keepdims=True)
    assert_equals_reference(dx, rstd64 * (scaled - scaled.mean(1, keepdims=True) - along))
    assert_equals_reference(dw, (dy64 * normal).sum(0))
    assert_equals_reference(db, dy64.sum(0))


def test_add_layer_norm(handle, rng):
    (x, x64), (x2, x264), (w, w64), (b, b64) = (random(rng, s) for s in [FEW_ROWS] * 2 + [10] * 2)
    y, mean, rstd = empty(FEW_ROWS, 4, 4)
    miopen.add_layer_norm_forward(handle, Mode.WEIGHT_BIAS_FUSED_ADD, x, x2, w, b, 1, y, mean, rstd)
    assert_equals_reference(y, standardize(x64 + x264, 1) * w64 + b64)


@pytest.mark.parametrize("shape", [FEW_ROWS, ONE_WIDE_ROW, MANY_ROWS])
def test_t5_layer_norm(handle, rng, shape):
    (x, x64), (dy, dy64), (w, w64) = (random(rng, s) for s in (shape, shape, shape[1]))
    y, rstd, dx, dw = empty(shape, shape[0], shape, shape[1])
    miopen.t5_layer_norm_forward(handle, Mode.WEIGHT_BIAS_T5, x, w, y, rstd)
    rstd64 = ((x64**2).mean(1, keepdims=True) + 1e-5) ** -0.5
    normal = x64 * rstd64
    assert_equals_reference(y, normal * w64)
    scaled = dy64 * w64
    for mode in Mode.WEIGHT_BIAS_T5, Mode.ELEMENTWISE_AFFINE_T5:
        arguments = handle, mode, dy, x, w, rstd, dx, dw
        size = miopen.get_t5_layer_norm_backward_workspace_size(*arguments)
        assert (size > 0) == (shape == MANY_ROWS)
        workspace = rocm.empty(size, "uint8") if size else None
        miopen.t5_layer_norm_backward(*arguments, workspace=workspace)
        along = normal * (scaled * normal).mean(1, keepdims=True)
        assert_equals_reference(dx, rstd64 * (scaled - along))
        assert_equals_reference(dw, (dy64 * normal).sum(0))


@pytest.mark.parametrize("width", [384, 896, 1000])
def test_widths_whose_gradient_miopen_leaves_unfinished(handle, rng, width):
    (x, x64), (dy, dy64) = random(rng, (2, width)), random(rng, (2, width))
    y, dx, dw, db, mean, rstd = empty(x.shape, x.shape, width, width, 2, 2)
    miopen.t5_layer_norm_forward(handle, Mode.WEIGHT_BIAS_T5, x, None, y, rstd)
    miopen.t5_layer_norm_backward(handle, Mode.WEIGHT_BIAS_T5, dy, x, None, rstd, dx, dw)
    assert_equals_reference(dw, (dy64 * x64 / np.sqrt((x64**2).mean(1)[:, None] + 1e-5)).sum(0))
    if loaded_release() != "6.4.3":
        miopen.layer_norm_forward(handle, Mode.WEIGHT_BIAS, x, None, None, 1, y, mean, rstd)
        miopen.layer_norm_backward(handle, Mode.WEIGHT_BIAS, dy, x, None, mean, rstd, 1, dx, dw, db)
        assert_equals_reference(dw, (dy64 * standardize(x64, 1)).sum(0))
        assert_equals_reference(db, dy64.sum(0))


def test_group_norm(handle, rng):
    (x, x64), (w, w64), (b, b64) = (random(rng, s) for s in [(8, 8, 5), 8, 8])
    y, mean, rstd = empty(x.shape, (8, 4), (8, 4))
    miopen.group_norm_forward(handle, Mode.WEIGHT_BIAS, x, w, b, 4, y, mean, rstd)
    groups = x64.reshape(8, 4, -1)
    normal = standardize(groups, 2).reshape(x.shape)
    assert_equals_reference(y, normal * w64[:, None] + b64[:, None])
    assert_equals_reference(mean, groups.mean(2))


def test_group_norm_declines_few_groups_and_refuses_uneven_ones(handle):
    x, w, y, mean, rstd = empty((2, 6, 5), 6, (2, 6, 5), 6, 6)
    with declined_by("miopenGroupNormForward", "times groups under 32"):
        miopen.group_norm_forward(handle, Mode.WEIGHT_BIAS, x, w, w, 3, y, mean, rstd)
    with pytest.raises(ValueError, match="divide the channels"):
        miopen.group_norm_forward(handle, Mode.WEIGHT_BIAS, x, w, w, 4, y, mean, rstd)
    with pytest.raises(ValueError, match="mean must have size 4"):
        miopen.group_norm_forward(handle, Mode.WEIGHT_BIAS, x, w, w, 2, y, mean, rstd)


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("weight", 9, "float32"),
        ("bias", 10, "float16"),
        ("y", (4, 9), "float32"),
        ("mean", 3, "float32"),
        ("rstd", 4, "float16"),
    ],
)
def test_every_buffer_must_match_x(handle, name, shape, dtype):
    shapes = {"x": FEW_ROWS, "weight": 10, "bias": 10, "y": FEW_ROWS, "mean": 4, "rstd": 4}
    arrays = {key: zeros(each) for key, each in shapes.items()} | {name: zeros(shape, dtype)}
    with pytest.raises(ValueError, match=f"{name} must have"):
        miopen.layer_norm_forward(handle, Mode.WEIGHT_BIAS, normalized_dim=1, **arrays)


def test_a_mode_that_the_kernel_would_misread_is_refused(handle):
    x, w, y, mean, rstd = empty(FEW_ROWS, 10, FEW_ROWS, 4, 4)
    with pytest.raises(ValueError, match="mode must be"):
        miopen.layer_norm_forward(handle, Mode.ELEMENTWISE_AFFINE_T5, x, w, w, 1, y, mean, rstd)
    with pytest.raises(ValueError, match="mode must be"):
        miopen.add_layer_norm_forward(handle, Mode.WEIGHT_BIAS, x, x, w, w, 1, y, mean, rstd)
    with pytest.raises(ValueError, match="mode must be"):
        miopen.t5_layer_norm_forward(handle, Mode.WEIGHT_BIAS, x, w, y, rstd)
