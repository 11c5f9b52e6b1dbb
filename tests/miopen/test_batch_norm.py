from types import SimpleNamespace

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import ActivationMode
from rocbind.miopen import BatchNormMode as Mode
from tests.miopen.layer_support import column_major, declined_by, standardize, zeros
from tests.miopen.support import channels_last, gradient, loaded_release, on_device, random
from tests.support import assert_equals_reference

SHAPE = (4, 3, 2, 5)
PLAIN = (
    miopen.batch_normalization_forward_training,
    miopen.batch_normalization_forward_inference,
    miopen.batch_normalization_backward,
)
V2 = (
    miopen.batch_normalization_forward_training_v2,
    miopen.batch_normalization_forward_inference_v2,
    miopen.batch_normalization_backward_v2,
)


def layer(rng, mode, shape=SHAPE, dtype="float32", place=rocm.to_device):
    """Device arrays, and under names that end in 64, what NumPy makes of them."""
    it = SimpleNamespace(axes=(0, *range(2, len(shape))) if mode == Mode.SPATIAL else (0,))
    it.x64, it.dy64 = random(rng, shape, dtype)[1], random(rng, shape, dtype)[1]
    it.mean64, it.variance64 = (each(it.x64, it.axes, keepdims=True) for each in (np.mean, np.var))
    it.normal64 = standardize(it.x64, it.axes)
    it.x, it.dy, it.y, it.dx = (place(each, dtype) for each in (it.x64, it.dy64) * 2)
    it.scale, it.scale64 = random(rng, it.mean64.shape)
    it.bias, it.bias64 = random(rng, it.mean64.shape)
    it.dscale, it.dbias, it.mean, it.rstd = (rocm.empty(it.mean64.shape) for _ in range(4))
    it.y64 = it.normal64 * it.scale64 + it.bias64
    return it


def check_gradients(it, dy64):
    along = (dy64 * it.normal64).mean(it.axes, keepdims=True) * it.normal64
    centered = dy64 - dy64.mean(it.axes, keepdims=True)
    assert_equals_reference(it.dx, it.scale64 * (centered - along) / np.sqrt(it.variance64 + 1e-5))
    assert_equals_reference(it.dscale, (dy64 * it.normal64).sum(it.axes, keepdims=True))
    assert_equals_reference(it.dbias, dy64.sum(it.axes, keepdims=True))


def check_training(handle, mode, it):
    miopen.batch_normalization_forward_training(handle, mode, it.x, it.y, it.scale, it.bias)
    miopen.batch_normalization_backward(
        handle, mode, it.x, it.dy, it.dx, it.scale, it.dscale, it.dbias
    )
    assert_equals_reference(it.y, it.y64)
    check_gradients(it, it.dy64)


def test_the_derived_descriptor():
    x = zeros((2, 3, 4, 5), "float16")
    spatial = miopen.derive_bn_tensor_descriptor(x, Mode.SPATIAL).get_nd()
    assert (spatial.data_type, spatial.dims) == (miopen.DataType.FLOAT, (1, 3, 1, 1))
    each = miopen.derive_bn_tensor_descriptor(zeros((2, 3, 4, 5, 6)), Mode.PER_ACTIVATION)
    assert each.get_nd().dims == (1, 3, 4, 5, 6)
    with pytest.raises(ValueError, match="rank"):
        miopen.derive_bn_tensor_descriptor(zeros((2, 3)), Mode.SPATIAL)
    with pytest.raises(rocbind.StateError):
        miopen.derive_bn_tensor_descriptor(miopen.TensorDescriptor(), Mode.SPATIAL)


@pytest.mark.parametrize("functions", [PLAIN, V2], ids=["plain", "v2"])
@pytest.mark.parametrize("mode", Mode)
def test_training_with_saved_and_running_statistics(handle, rng, mode, functions):
    (train, _, backward), it = functions, layer(rng, mode)
    running_mean, running_variance = (rocm.to_device(it.mean64 * 0 + 1, "float32") for _ in "ab")
    running = {"running_mean": running_mean, "running_variance": running_variance}
    saved = {"saved_mean": it.mean, "saved_inv_variance": it.rstd}
    train(handle, mode, it.x, it.y, it.scale, it.bias, exp_avg_factor=0.25, **running, **saved)
    backward(handle, mode, it.x, it.dy, it.dx, it.scale, it.dscale, it.dbias, **saved)
    assert_equals_reference(it.y, it.y64)
    assert_equals_reference(it.mean, it.mean64)
    assert_equals_reference(it.rstd, (it.variance64 + 1e-5) ** -0.5)
    assert_equals_reference(running_mean, 0.75 + 0.25 * it.mean64)
    unbiased = it.x64.var(it.axes, ddof=1, keepdims=True)
    assert_equals_reference(running_variance, 0.75 + 0.25 * unbiased)
    check_gradients(it, it.dy64)
    slopes = gradient(lambda v: (standardize(v, it.axes) * it.scale64 * it.dy64).sum(), it.x64)
    assert_equals_reference(it.dx, slopes)


@pytest.mark.parametrize("functions", [PLAIN, V2], ids=["plain", "v2"])
@pytest.mark.parametrize("mode", Mode)
def test_inference_in_place(handle, rng, mode, functions):
    it = layer(rng, mode)
    mean, mean64 = random(rng, it.mean64.shape)
    variance, variance64 = on_device(rng.uniform(0.5, 2, it.mean64.shape))
    functions[1](handle, mode, it.x, it.x, it.scale, it.bias, mean, variance, epsilon=0.5)
    normal = (it.x64 - mean64) / np.sqrt(variance64 + 0.5)
    assert_equals_reference(it.x, normal * it.scale64 + it.bias64)


@pytest.mark.parametrize(
    ("shape", "dtype", "place"),
    [
        ((4, 3, 2, 1, 5), "float32", rocm.to_device),
        ((2, 2, 23, 23), "float32", rocm.to_device),  # larger images have their own kernels
        (SHAPE, "float16", rocm.to_device),
        (SHAPE, "bfloat16", rocm.to_device),
        ((2, 2, 35, 35), "float32", channels_last),
    ],
)
def test_other_ranks_types_and_layouts(handle, rng, shape, dtype, place):
    check_training(handle, Mode.SPATIAL, layer(rng, Mode.SPATIAL, shape, dtype, place))


def test_channels_last_volumes(handle, rng):
    it = layer(rng, Mode.SPATIAL, (2, 4, 4, 6, 24), place=channels_last)
    if loaded_release() == "6.4.3":  # whose kernels would write past dscale
        with pytest.raises(ValueError, match="need ROCm 7"):
            check_training(handle, Mode.SPATIAL, it)
    else:
        check_training(handle, Mode.SPATIAL, it)


def test_with_an_activation(handle, rng):
    it, mode = layer(rng, Mode.SPATIAL), Mode.SPATIAL
    relu = miopen.ActivationDescriptor(ActivationMode.RELU, 0, 0, 0)
    forward = handle, mode, it.x, it.y, it.scale, it.bias
    backward = handle, mode, it.x, it.dy, it.dx, it.scale, it.bias, it.dscale, it.dbias, relu
    saved = {"saved_mean": it.mean, "saved_inv_variance": it.rstd}
    mean, variance = zeros(it.mean.shape), zeros(it.mean.shape)
    running = {"running_mean": mean, "running_variance": variance, "exp_avg_factor": 1}
    if loaded_release() == "6.4.3":
        with pytest.raises(rocbind.UnsupportedError):
            miopen.batch_norm_forward_training_activation(*forward, relu)
        with pytest.raises(rocbind.UnsupportedError):
            miopen.batch_norm_forward_inference_activation(*forward, mean, variance, relu)
        with pytest.raises(rocbind.UnsupportedError):
            miopen.batch_norm_backward_activation(*backward)
        return
    miopen.batch_norm_forward_training_activation(*forward, relu, **running, **saved)
    assert_equals_reference(it.y, np.maximum(it.y64, 0))
    miopen.batch_norm_backward_activation(*backward, **saved)
    check_gradients(it, it.dy64 * (it.y64 > 0))
    miopen.batch_norm_forward_inference_activation(*forward, mean, variance, relu)
    normal = (it.x64 - it.mean64) / np.sqrt(it.x64.var(it.axes, ddof=1, keepdims=True) + 1e-5)
    assert_equals_reference(it.y, np.maximum(normal * it.scale64 + it.bias64, 0))

    tanh = miopen.ActivationDescriptor(ActivationMode.TANH, 1, 1, 0)
    with declined_by("miopenBatchNormForwardTrainingActivation"):
        miopen.batch_norm_forward_training_activation(*forward, tanh)
    it = layer(rng, Mode.PER_ACTIVATION)
    with pytest.raises(ValueError, match="skips the activation"):
        miopen.batch_norm_forward_training_activation(
            handle, Mode.PER_ACTIVATION, it.x, it.y, it.scale, it.bias, relu
        )


def test_a_handle_keeps_the_first_bounds_of_an_activation(rng):
    if loaded_release() == "6.4.3":
        with pytest.raises(rocbind.UnsupportedError):
            miopen.ActivationDescriptor(ActivationMode.CLAMP, 0, 1, 0)
        return
    it = layer(rng, Mode.SPATIAL)
    mean, variance = on_device(it.mean64)[0], on_device(it.variance64)[0]

    def clamp(handle, low, high):
        activation = miopen.ActivationDescriptor(ActivationMode.CLAMP, low, high, 0)
        miopen.batch_norm_forward_inference_activation(
            handle, Mode.SPATIAL, it.x, it.y, it.scale, it.bias, mean, variance, activation
        )
        assert_equals_reference(it.y, np.clip(it.y64, low, high))

    with miopen.Handle() as first, miopen.Handle() as second:
        clamp(first, -0.5, 0.5)
        with pytest.raises(ValueError, match="use a new handle"):
            clamp(first, -0.5, 1)
        clamp(first, -0.5, 0.5)
        clamp(second, -0.5, 1)


@pytest.mark.parametrize(
    ("mode", "shape", "place", "message"),
    [
        (Mode.PER_ACTIVATION, SHAPE, channels_last, "must be row-major"),
        (Mode.SPATIAL, (4, 3, 5, 1), channels_last, "must be row-major"),
        (Mode.SPATIAL, SHAPE, column_major, "must be row-major"),
        (Mode.SPATIAL, (4, 3, 10), rocm.to_device, "rank must be 4 or 5"),
        (Mode.PER_ACTIVATION, (1, 3, 2, 5), rocm.to_device, "more than one value"),
    ],
)
def test_inputs_that_miopen_misreads_are_refused(handle, rng, mode, shape, place, message):
    with pytest.raises(ValueError, match=message):
        check_training(handle, mode, layer(rng, mode, shape, place=place))


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((2, 2, 35, 35), "float32"),
        ((1, 2, 3, 7, 49), "float32"),
        ((32, 2, 23, 23), "float32"),
        ((3, 2, 13, 13), "float16"),
        ((2, 2, 64, 68), "float32"),
        ((4, 2, 75, 75), "float32"),
        ((1, 2, 1, 4099), "float32"),  # a prime
    ],
)
def test_planes_that_miopen_sums_wrongly(handle, rng, shape, dtype):
    it = layer(rng, Mode.SPATIAL, shape, dtype)
    start, saved = (handle, Mode.SPATIAL), {"saved_mean": it.mean, "saved_inv_variance": it.rstd}
    miopen.batch_normalization_forward_training(*start, it.x, it.y, it.scale, it.bias, **saved)
    assert_equals_reference(it.y, it.y64)
    for given in saved, {}:
        it.dx, it.dscale = rocm.empty(shape, dtype), rocm.empty(it.scale.shape)
        miopen.batch_normalization_backward(
            *start, it.x, it.dy, it.dx, it.scale, it.dscale, it.dbias, **given
        )
        check_gradients(it, it.dy64)


def test_parameters_must_match_x(handle, rng):
    it = layer(rng, Mode.SPATIAL, (4, 3, 2, 1, 5))
    train, start = miopen.batch_normalization_forward_training, (handle, Mode.SPATIAL, it.x, it.y)
    with pytest.raises(ValueError, match="scale must have shape"):  # MIOpen would call exit()
        train(*start, zeros((1, 3, 1, 1)), it.bias)
    with pytest.raises(ValueError, match="scale must have dtype"):
        train(*start, zeros(it.scale.shape, "float16"), it.bias)
    with pytest.raises(ValueError, match="both running"):
        train(*start, it.scale, it.bias, running_mean=it.mean)
    with pytest.raises(ValueError, match="both saved"):
        train(*start, it.scale, it.bias, saved_inv_variance=it.rstd)
