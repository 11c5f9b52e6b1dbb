"""Find 2.0, on softmax and fused problems."""

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import ActivationMode, BatchNormMode, Problem, SoftmaxAlgorithm, SoftmaxMode
from rocbind.miopen import ProblemDirection as Direction
from rocbind.miopen import TensorArgumentId as Id
from tests.miopen.convolution_reference import PLAIN
from tests.miopen.fusion_reference import (
    ACTIVATIONS,
    CONSTANTS,
    EPSILON,
    FACTOR,
    SHAPE,
    BatchNorm,
    blank,
)
from tests.miopen.problem_support import by_id, describe, found_and_reloaded
from tests.miopen.support import channels_last, on_device, random
from tests.support import assert_equals_reference

RELU, SPATIAL = ActivationMode.RELU, BatchNormMode.SPATIAL


def softmax_problem(direction, tensors, **scalars):
    softmax = miopen.SoftmaxDescriptor(SoftmaxAlgorithm.ACCURATE, SoftmaxMode.CHANNEL, **scalars)
    return describe(Problem.create_softmax(softmax, direction), tensors)


def activation_problem(direction=Direction.FORWARD, mode=RELU):
    return Problem.create_activation(miopen.ActivationDescriptor(mode, *CONSTANTS), direction)


def batch_norm_problem(direction, tensors, mode=SPATIAL):
    return describe(Problem.create_batchnorm(mode, True, direction), tensors)


def named(norm, **names):
    return by_id("batchnorm", **dict(zip(names, norm.on_device(*names.values()), strict=True)))


def test_operators_read_back_once_set():
    softmax, mha = miopen.SoftmaxDescriptor(), miopen.MhaDescriptor()
    for each in (softmax, mha):
        with pytest.raises(rocbind.StateError):
            each.get()
        assert "no function that destroys it" in each.__doc__
    softmax.set(SoftmaxAlgorithm.LOG, SoftmaxMode.INSTANCE, beta=0.5)
    mha.set(0.25)
    assert softmax.get() == (1, 0.5, SoftmaxAlgorithm.LOG, SoftmaxMode.INSTANCE)
    assert mha.get() == 0.25


def test_softmax(handle, rng):
    x, x64 = random(rng, SHAPE)
    problem = softmax_problem(Direction.FORWARD, by_id("softmax", x=x, y=x), alpha=2, beta=0.5)
    for solution in found_and_reloaded(handle, problem):
        y, y64 = random(rng, SHAPE)
        solution.run(handle, by_id("softmax", x=x, y=y))
        assert_equals_reference(y, 2 * np.exp(x64) / np.exp(x64).sum(1, keepdims=True) + 0.5 * y64)


@pytest.mark.parametrize("in_place", [False, True])
def test_the_gradient_of_softmax(handle, rng, in_place):
    y, y64 = on_device(rng.uniform(size=SHAPE))
    problem = softmax_problem(Direction.BACKWARD, by_id("softmax", y=y, dy=y, dx=y))
    for solution in found_and_reloaded(handle, problem):
        dy, dy64 = random(rng, SHAPE)
        dx = dy if in_place else blank(dy)
        solution.run(handle, by_id("softmax", y=y, dy=dy, dx=dx))
        assert_equals_reference(dx, y64 * (dy64 - (y64 * dy64).sum(1, keepdims=True)))


def test_a_softmax_that_miopen_would_misread(handle):
    for message, x in {
        "rank 4": rocm.empty((2, 3)),
        "contiguous": channels_last(np.zeros(SHAPE)),
        "float32, float16 or bfloat16": rocm.empty(SHAPE, "float64"),
    }.items():
        with pytest.raises(ValueError, match=message):
            softmax_problem(Direction.FORWARD, by_id("softmax", x=x, y=x)).find_solutions(handle)


def test_convolution_bias_and_relu(handle, rng):
    values, (bias, bias64) = PLAIN.solve(rng), random(rng, (1, 4, 1, 1))
    inputs = by_id("convolution", x=PLAIN.to_device(values["x"]), w=PLAIN.to_device(values["w"]))
    problem = Problem.create_conv(PLAIN.descriptor(), Direction.FORWARD)
    describe(problem, inputs | {Id.CONVOLUTION_Y: blank(values["y"])})
    with describe(Problem.create_bias(Direction.FORWARD), {Id.BIAS: bias}) as rest:
        rest.fuse(activation_problem())
        problem.fuse(rest)
    for solution in found_and_reloaded(handle, problem):
        y = blank(values["y"])
        solution.run(handle, inputs | {Id.BIAS: bias, Id.ACTIVATION_Y: y})
        assert_equals_reference(y, np.maximum(values["y"] + bias64, 0))


@pytest.fixture
def norm(rng):
    return BatchNorm(rng, rng.standard_normal(SHAPE), SPATIAL)


def test_batch_norm_inference(handle, norm):
    inputs = named(
        norm,
        x="x",
        scale="scale",
        bias="bias",
        estimated_mean="mean",
        estimated_variance="variance",
    )
    problem = batch_norm_problem(Direction.INFERENCE, inputs)
    problem.fuse(activation_problem())
    for solution in found_and_reloaded(handle, problem):
        tensors = inputs | {Id.ACTIVATION_Y: blank(norm.x)}
        solution.run(handle, tensors | {Id.BATCHNORM_EPSILON: EPSILON})
        assert_equals_reference(tensors[Id.ACTIVATION_Y], np.maximum(norm.inferred(), 0))
        with pytest.raises(ValueError, match="must have BATCHNORM_EPSILON"):
            solution.run(handle, tensors)
        with pytest.raises(ValueError, match="at least 0"):
            solution.run(handle, tensors | {Id.BATCHNORM_EPSILON: -1})


def test_batch_norm_training(handle, norm):
    inputs, y = named(norm, x="x", scale="scale", bias="bias"), blank(norm.x)
    statistics = named(
        norm,
        saved_mean="bias",
        saved_variance="bias",
        running_mean="mean",
        running_variance="variance",
    )
    problem = batch_norm_problem(Direction.FORWARD, inputs | statistics)
    problem.fuse(activation_problem())
    scalars = by_id("batchnorm", epsilon=EPSILON, exp_avg_factor=FACTOR)
    solution = found_and_reloaded(handle, problem)[-1]
    solution.run(handle, inputs | statistics | scalars | {Id.ACTIVATION_Y: y})
    assert_equals_reference(y, np.maximum(norm.trained(), 0))
    for actual, expected in zip(statistics.values(), norm.statistics(), strict=True):
        assert_equals_reference(actual, expected)


def test_batch_norm_backward(handle, rng, norm):
    (dy, dy64), dx = random(rng, SHAPE), blank(norm.x)
    sums = by_id("batchnorm", scale_diff=blank(norm.scale), bias_diff=blank(norm.bias))
    own = sums | {Id.BATCHNORM_DY: dy}
    own |= named(norm, x="x", scale="scale", bias="bias")
    own |= named(norm, saved_mean="saved_mean", saved_variance="saved_inv_variance")
    before = norm.trained()
    forward = by_id("activation", x=on_device(before)[0], y=on_device(np.maximum(before, 0))[0])
    problem = batch_norm_problem(Direction.BACKWARD, own)
    problem.fuse(describe(activation_problem(Direction.BACKWARD), forward))
    found_and_reloaded(handle, problem)[-1].run(handle, own | forward | {Id.ACTIVATION_DX: dx})
    expected = norm.gradients(ACTIVATIONS[RELU], dy64)
    for actual, reference in zip([dx, *sums.values()], expected, strict=True):
        assert_equals_reference(actual, reference)


def test_what_cannot_be_fused_or_solved_alone(handle, norm):
    x = blank(norm.x)
    alone = describe(activation_problem(), by_id("activation", x=x, y=x))
    with pytest.raises(ValueError, match="MIOpen fuses a"):
        alone.find_solutions(handle)
    with pytest.raises(ValueError, match="cannot be fused"):
        alone.fuse(softmax_problem(Direction.FORWARD, {}))
    with pytest.raises(ValueError, match="running statistics"):
        Problem.create_batchnorm(SPATIAL, False, Direction.FORWARD)
    inputs = named(
        norm, x="x", scale="x", bias="bias", estimated_mean="mean", estimated_variance="mean"
    )
    problem = batch_norm_problem(Direction.INFERENCE, inputs)
    problem.fuse(alone)
    with pytest.raises(ValueError, match=r"does not suit.*BATCHNORM_SCALE"):
        problem.find_solutions(handle)
    with pytest.raises(ValueError, match="not be fused yet"):
        problem.set_tensor_descriptor(Id.BATCHNORM_Y, x)
