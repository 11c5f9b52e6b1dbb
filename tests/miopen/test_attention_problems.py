"""Find 2.0, on multi-head attention."""

import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import ProblemDirection as Direction
from rocbind.miopen import TensorArgumentId as Id
from tests.miopen.problem_support import by_id, describe, found_and_reloaded
from tests.miopen.support import random
from tests.support import assert_equals_reference

SHAPE, LONG, SCALE = (1, 2, 3, 4), (1, 1, 257, 4), 0.5


def single(value, dtype="float32"):
    return rocm.to_device(np.full((1, 1, 1, 1), value), dtype)


def tensors_of(direction, shape=SHAPE, **given):
    """Every tensor of a problem, with no dropout and each factor 1."""
    large, factors = ["q", "k", "v", "o"], ["descale_q", "descale_k", "descale_v", "descale_s"]
    if direction == Direction.FORWARD:
        factors += ["scale_s", "scale_o", "amax_o", "amax_s"]
    else:
        large += ["do", "dq", "dk", "dv"]
        factors += ["scale_s", "descale_o", "descale_do", "descale_ds"]
        factors += [f"{what}_d{of}" for what in ("scale", "amax") for of in "qkvs"]
    tensors = {name: rocm.empty(shape) for name in large} | {name: single(1) for name in factors}
    tensors |= {name: rocm.empty((*shape[:3], 1)) for name in ("m", "z_inv")}
    tensors |= {name: single(0, "int64") for name in ("dropout_seed", "dropout_offset")}
    return by_id("mha", **tensors | given, dropout_probability=single(0))


def problem_of(direction, tensors, scale=SCALE):
    return describe(miopen.Problem.create_mha(miopen.MhaDescriptor(scale), direction), tensors)


def weights_of(q, k, bias=0):
    powers = np.exp(SCALE * q @ k.swapaxes(2, 3) - bias)
    return powers / powers.sum(-1, keepdims=True)


@pytest.fixture
def handle():
    """Each test's own, as a handle runs attention of one shape with one scale only."""
    with miopen.Handle() as handle:
        yield handle


def test_forward_then_backward(handle, rng):
    (q, q64), (k, k64), (v, v64), (do, do64) = (random(rng, SHAPE) for _ in range(4))
    forward, weights = tensors_of(Direction.FORWARD, q=q, k=k, v=v), weights_of(q64, k64)
    for solution in found_and_reloaded(handle, problem_of(Direction.FORWARD, forward)):
        miopen.set_tensor(handle, forward[Id.MHA_O], np.nan)
        solution.run(handle, forward | {Id.MHA_MASK: miopen.MhaMask.NONE})
        assert_equals_reference(forward[Id.MHA_O], weights @ v64)
        assert_equals_reference(forward[Id.MHA_AMAX_S], np.full((1, 1, 1, 1), weights.max()))

    backward = tensors_of(Direction.BACKWARD, do=do)
    backward |= {key: forward[key] for key in backward.keys() & forward.keys()}
    found_and_reloaded(handle, problem_of(Direction.BACKWARD, backward))[-1].run(handle, backward)
    dweights = do64 @ v64.swapaxes(2, 3)
    dscores = SCALE * weights * (dweights - (dweights * weights).sum(-1, keepdims=True))
    assert_equals_reference(backward[Id.MHA_DQ], dscores @ k64)
    assert_equals_reference(backward[Id.MHA_DK], dscores.swapaxes(2, 3) @ q64)
    assert_equals_reference(backward[Id.MHA_DV], weights.swapaxes(2, 3) @ do64)


def test_the_bias_is_subtracted(handle, rng):
    (q, q64), (k, k64), (v, v64) = (random(rng, SHAPE) for _ in range(3))
    bias, bias64 = random(rng, (1, 2, 3, 3))
    tensors = tensors_of(Direction.FORWARD, q=q, k=k, v=v, bias=bias)
    problem_of(Direction.FORWARD, tensors).find_solutions(handle)[0].run(handle, tensors)
    assert_equals_reference(tensors[Id.MHA_O], weights_of(q64, k64, bias64) @ v64)


def test_a_handle_refuses_a_second_scale_for_one_shape(handle):
    tensors = tensors_of(Direction.FORWARD)
    problem_of(Direction.FORWARD, tensors).find_solutions(handle)[0].run(handle, tensors)
    for solution in found_and_reloaded(handle, problem_of(Direction.FORWARD, tensors, 0.25)):
        with pytest.raises(ValueError, match="another scale"):
            solution.run(handle, tensors)


def test_a_mask_that_the_solver_would_ignore(handle):
    tensors = tensors_of(Direction.FORWARD)
    solution = problem_of(Direction.FORWARD, tensors).find_solutions(handle)[0]
    with pytest.raises(ValueError, match="mask only for forward attention in float16"):
        solution.run(handle, tensors | {Id.MHA_MASK: miopen.MhaMask.CAUSAL})


def test_shapes_that_the_solver_would_misread(handle):
    longer = rocm.empty((1, 2, 5, 4))
    for message, tensors in {
        "Q and K must be alike": tensors_of(Direction.FORWARD, k=longer),
        "not suit.*MHA_V": tensors_of(Direction.FORWARD, v=longer),
        "not suit.*MHA_DROPOUT_SEED": tensors_of(Direction.FORWARD, dropout_seed=single(0)),
        "at most 256 steps": tensors_of(Direction.FORWARD, LONG, bias=rocm.empty((1, 1, 257, 257))),
    }.items():
        with pytest.raises(ValueError, match=message):
            problem_of(Direction.FORWARD, tensors).find_solutions(handle)


def run(handle, direction, **arrays):
    tensors = by_id("mha", **arrays)
    problem_of(direction, tensors).find_solutions(handle)[0].run(handle, tensors)


def both_passes(handle, rng, shape, forward_extras, backward_extras):
    (q, q64), (k, k64), (v, v64), (do, do64) = (random(rng, shape) for _ in range(4))
    kept = {"o": rocm.empty(shape), **{e: rocm.empty((*shape[:3], 1)) for e in ("m", "z_inv")}}
    run(handle, Direction.FORWARD, q=q, k=k, v=v, **kept, **forward_extras)
    results = {name: rocm.empty(shape) for name in ("dq", "dk", "dv")}
    run(handle, Direction.BACKWARD, q=q, k=k, v=v, do=do, **kept, **results, **backward_extras)
    weights, dweights = weights_of(q64, k64), do64 @ v64.swapaxes(2, 3)
    dscores = SCALE * weights * (dweights - (dweights * weights).sum(-1, keepdims=True))
    assert_equals_reference(kept["o"], weights @ v64)
    assert_equals_reference(results["dq"], dscores @ k64)


@pytest.mark.parametrize("shape", [SHAPE, (1, 1, 77, 5), LONG])
def test_the_scalar_tensors_have_defaults(handle, rng, shape):
    both_passes(handle, rng, shape, {}, {})


def test_the_gradient_is_refused_after_a_bias_and_with_dropout(handle, rng):
    bias = np.zeros((1, 2, 3, 3))
    bias[0, 1, 2, 0] = 0.5
    with pytest.raises(ValueError, match=r"takes no bias.*item 5"):
        both_passes(handle, rng, SHAPE, {"bias": rocm.to_device(bias, "float32")}, {})
    with pytest.raises(ValueError, match="rate must be 0"):
        both_passes(handle, rng, SHAPE, *[{"dropout_probability": single(0.25)}] * 2)
