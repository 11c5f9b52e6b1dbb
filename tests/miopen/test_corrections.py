"""Calls that MIOpen alone gets wrong, and what holds for every correction."""

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import NormMode, ReduceTensorOp, SoftmaxAlgorithm, SoftmaxMode, TensorOp
from tests.miopen import foreign
from tests.miopen.launch_probes import last_stream, launches
from tests.miopen.layer_support import standardize
from tests.miopen.support import channels_last, on_device, random
from tests.support import assert_equals_reference

SPATIAL = miopen.BatchNormMode.SPATIAL


@pytest.fixture(scope="module")
def plain():
    with miopen.Handle(corrections=False) as handle:
        yield handle


def full(shape, value, dtype="float32"):
    return rocm.to_device(np.full(shape, value), dtype)


def reduced(handle, op, a, computes_in="FLOAT", **scalars):
    indices = miopen.ReduceTensorIndices.NO_INDICES, miopen.IndicesType.INDICES_32BIT
    nan, c = miopen.NanPropagation.PROPAGATE_NAN, rocm.empty((a.shape[0], 1), a.dtype)
    reduction = miopen.ReduceTensorDescriptor(op, miopen.DataType[computes_in], nan, *indices)
    reduction.reduce(handle, a, c, **scalars)
    return c.to_numpy()


def test_a_long_mean_of_float16(handle, plain):
    a = full((3, 1025), 100, "float16")
    assert (reduced(handle, ReduceTensorOp.AVG, a) == 100).all()
    assert np.isinf(reduced(plain, ReduceTensorOp.AVG, a)).all()


def test_reductions_of_float64_keep_its_digits(handle):
    ones = full((1, 3), 1, "float64")
    assert reduced(handle, ReduceTensorOp.ADD, ones, "DOUBLE", alpha=0.1) == 3 * 0.1
    assert reduced(handle, ReduceTensorOp.AVG, ones, "DOUBLE") == 1
    for dtype in "float64", "float32":
        norm = reduced(handle, ReduceTensorOp.NORM2, full((1, 4), 1e30, dtype), "DOUBLE")
        np.testing.assert_allclose(norm, 2e30, rtol=4 * np.finfo(dtype).eps)


def test_reductions_of_integers(handle):
    a = rocm.to_device([[2**24 + 1, 2], [30000, 40000]], "int32")
    assert reduced(handle, ReduceTensorOp.MAX, a).tolist() == [[2**24 + 1], [40000]]
    assert reduced(handle, ReduceTensorOp.NORM2, a, "INT32").tolist() == [[2**24 + 1], [50000]]


def test_a_root_of_a_small_number(handle):
    x = rocm.to_device([1e-8, 0, -1], "float32")
    miopen.ActivationDescriptor(miopen.ActivationMode.POWER, 0, 1, 0.5).forward(handle, x, x)
    assert_equals_reference(x, [1e-4, 0, 0])


def test_a_mean_in_integers_is_refused(handle):
    with pytest.raises(ValueError, match="needs a floating comp_type"):
        reduced(handle, ReduceTensorOp.AVG, full((1, 4), 8, "int32"), "INT32")


def test_a_long_softmax_of_float16(handle, rng):
    x = full((1, 65536), 0, "float16")
    miopen.softmax_forward(handle, x, x)
    assert x.to_numpy().sum(dtype="float64") == 1
    x, x64 = random(rng, (1, 50257), "float16")
    miopen.softmax_forward_v2(handle, x, x, SoftmaxAlgorithm.LOG, SoftmaxMode.CHANNEL)
    assert_equals_reference(x, x64 - np.log(np.exp(x64).sum()), 6e-4)


def test_lrn_of_large_float16(handle):
    x, y = full((1, 5, 1, 1), 120, "float16"), rocm.empty((1, 5, 1, 1), "float16")
    miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, 5, 1e-4, 0.75, 2).forward(handle, x, y)
    assert y.to_numpy()[0, 2] == pytest.approx(47.5, abs=0.05)


def test_the_gradient_of_softrelu_at_large_float16(handle):
    x, dy = rocm.to_device([11.1, 40, 60000], "float16"), full(3, 1, "float16")
    miopen.ActivationDescriptor(miopen.ActivationMode.SOFTRELU, 0, 0, 0).backward(
        handle, x, dy, x, dy
    )
    assert (dy.to_numpy() == 1).all()


def test_norms_far_from_zero(handle, rng):
    x, x64 = on_device(1000 + 0.1 * rng.standard_normal((4, 3, 2, 5)))
    y, mean, rstd = rocm.empty(x.shape), rocm.empty(4), rocm.empty(4)
    miopen.layer_norm_forward(handle, NormMode.WEIGHT_BIAS, x, None, None, 1, y, mean, rstd)
    assert_equals_reference(y, standardize(x64, (1, 2, 3)))
    scale, bias = full((1, 3, 1, 1), 1), full((1, 3, 1, 1), 0)
    miopen.batch_normalization_forward_training(handle, SPATIAL, x, y, scale, bias)
    assert_equals_reference(y, standardize(x64, (0, 2, 3)))
    assert (x.to_numpy() == x64).all()


def test_every_mode_applies_the_weight_and_the_bias(handle):
    x, y, mean, rstd = rocm.to_device([[1, -1]], "float32"), *map(rocm.empty, [(1, 2), 1, 1])
    for weight, bias, expected in (2, 10, [12, 8]), (None, 10, [11, 9]), (2, None, [2, -2]):
        given = [each and full(2, each) for each in (weight, bias)]
        mode = NormMode.ELEMENTWISE_AFFINE
        miopen.layer_norm_forward(handle, mode, x, *given, 1, y, mean, rstd, epsilon=0)
        assert_equals_reference(y, [expected])
        mode = NormMode.ELEMENTWISE_AFFINE_T5
        miopen.t5_layer_norm_forward(handle, mode, x, given[0], y, rstd, epsilon=0)
        assert_equals_reference(y, np.subtract([expected], bias or 0))


@pytest.mark.parametrize(
    ("dtype", "value", "alpha"), [("float64", 1, 1e-50), ("float16", 2**-10, 65536)]
)
def test_a_scalar_that_the_type_or_float32_lacks(handle, dtype, value, alpha):
    a, c = rocm.to_device([value, 0], dtype), full(2, np.nan, dtype)
    miopen.op_tensor(handle, TensorOp.ADD, a, full(2, 0, dtype), c, alpha1=alpha)
    assert c.to_numpy().tolist() == [alpha * value, 0]


def test_a_corrected_call_follows_new_scalars_buffers_and_streams(rng):
    handle, (x, x64), y = (
        miopen.Handle(),
        random(rng, (4, 6), "float16"),
        full((4, 6), 0, "float16"),
    )
    expected = np.exp(x64) / np.exp(x64).sum(1, keepdims=True)
    for alpha, stream in (2, rocm.Stream()), (-0.5, rocm.Stream()):
        handle.set_stream(stream)
        miopen.softmax_forward(handle, x, y, alpha=alpha)
        assert last_stream() == stream.as_raw()
        assert_equals_reference(y, alpha * expected)
    prepared, other = (
        rocbind.prepare(miopen.softmax_forward, handle, x, y),
        full((4, 6), 0, x.dtype),
    )
    prepared(y=other)
    assert_equals_reference(other, expected)
    assert (x.to_numpy() == x64).all()


def test_a_call_that_needs_no_correction_is_one_launch(handle, plain):
    x, half = full((4, 6), 0), full((4, 6), 0, "float16")
    assert launches(miopen.softmax_forward, handle, x, x) == 1
    assert launches(miopen.softmax_forward, plain, half, half) == 1
    assert launches(miopen.softmax_forward, handle, half, half) == 3


def test_without_corrections_what_would_be_misread_is_refused(plain):
    x, odd, each = channels_last(np.zeros((2, 3, 4, 5))), full((1, 3, 75, 75), 0), rocm.empty(3)
    pooling = miopen.PoolingDescriptor.new_nd(miopen.PoolingMode.MAX, (1, 1), (0, 0), (1, 1))
    y, mean, rstd = map(rocm.empty, (odd.shape, 1, 1))
    for function, *arguments in (
        (miopen.softmax_forward, x, x),
        (pooling.forward, x, rocm.empty(x.shape)),
        (
            miopen.batch_normalization_forward_training,
            SPATIAL,
            odd,
            y,
            each.reshape(1, 3, 1, 1),
            each,
        ),
        (miopen.layer_norm_forward, NormMode.WEIGHT_BIAS, odd, None, None, 1, y, mean, rstd),
    ):
        with pytest.raises(ValueError, match="needs a handle with corrections"):
            function(plain, *arguments)
    with pytest.raises(TypeError, match="corrections"):
        miopen.Handle(corrections="no")


def test_the_library_own_soft_margin_loss_overflows(handle, plain):
    x, target, y = rocm.to_device([0.5, -100], "float32"), full(2, 1), rocm.empty(2)
    for each, last in (plain, np.inf), (handle, 100):
        miopen.soft_margin_loss_forward(each, x, target, y, miopen.LossReductionMode.NONE)
        assert_equals_reference(y.to_numpy()[:1], np.log1p(np.exp([-0.5])))
        assert y.to_numpy()[1] == last


def multi_margin(handle, targets):
    arrays = full((2, 3), 0), rocm.to_device(targets, "int64"), full(3, 1), rocm.empty(2)
    miopen.multi_margin_loss_forward(handle, *arrays, miopen.LossReductionMode.NONE)


def test_an_index_out_of_range_raises_also_on_a_warm_plan(handle):
    dy, dx, error = full((2, 3), 1), full((4, 3), 0), full(1, 7, "int32")
    multi_margin(handle, [0, 2])
    miopen.getitem_backward(handle, dy, [rocm.to_device([3, -4], "int32")], dx, error, [0])
    for bad in 3, -1, 2**40:
        with pytest.raises(ValueError, match=r"target must be from 0 to 2 \(item 1\)"):
            multi_margin(handle, [0, bad])
    for bad in 4, -5:
        with pytest.raises(ValueError, match=r"index must be from -4 to 3 \(item 0\)"):
            miopen.getitem_backward(handle, dy, [rocm.to_device([bad, 1], "int32")], dx, error, [0])
    assert (dx.to_numpy()[:, 0].tolist(), error.to_numpy()) == ([1, 0, 0, 1], 0)


def test_a_call_that_must_wait_refuses_a_capture(monkeypatch):
    """The capture is a fake: the stand-in has none."""
    monkeypatch.setattr(rocm._platform, "api", runtime := foreign.Runtime())
    multi_margin(handle := miopen.Handle(), [0, 1])
    runtime.stream_is_capturing = lambda stream: 1
    arrays = full((2, 3), 0), rocm.to_device([0, 1], "int64"), full(3, 1), rocm.empty(2)
    monkeypatch.setattr(rocm._platform.ordering, "before", lambda views, stream: None)
    with pytest.raises(rocbind.Error, match="cannot capture"):
        miopen.multi_margin_loss_forward(handle, *arrays, miopen.LossReductionMode.NONE)


def test_a_plan_for_one_array_in_two_places_serves_no_others(rng):
    handle, (a, a64), (b, b64) = miopen.Handle(), *(random(rng, 8, "bfloat16") for _ in "ab")
    for second, expected in (a, 2 * a64), (b, a64 + b64):
        miopen.op_tensor(handle, TensorOp.ADD, a, second, c := rocm.empty(8, "bfloat16"))
        assert_equals_reference(c, expected)
    (x, x64), (dy, dy64) = random(rng, (2, 300)), random(rng, (2, 300))
    rstd, dx, dw, mode = full(2, 1), rocm.empty(x.shape), rocm.empty(300), NormMode.WEIGHT_BIAS_T5
    for given, expected in (x, x64), (dy, dy64):
        miopen.t5_layer_norm_backward(handle, mode, given, x, None, rstd, dx, dw)
        assert_equals_reference(dw, (expected * x64).sum(0))


def test_a_long_array_of_an_odd_length(handle, rng):
    x, x64 = random(rng, 2**20 + 3, "bfloat16")
    miopen.scale_tensor(handle, x, 2)
    assert (x.to_numpy() == 2 * x64).all()
