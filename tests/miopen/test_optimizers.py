import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.layer_support import zeros
from tests.miopen.support import on_device, random
from tests.support import assert_equals_reference

SHAPE, STEP = (5, 10), 3
LR, BETA1, BETA2, EPS, DECAY = 0.125, 0.75, 0.875, 0.0625, 0.5  # exact in float32
SETTINGS = {"lr": LR, "beta1": BETA1, "beta2": BETA2, "eps": EPS}


def state(rng, dtype="float32"):
    """The parameter, its gradient, both averages and the largest square: arrays, then values."""
    pairs = [random(rng, SHAPE, dtype) for _ in range(3)]
    pairs += [on_device(rng.uniform(0.1, 1, SHAPE), dtype) for _ in range(2)]
    return zip(*pairs, strict=True)


def averages(grad, mean, square):
    return BETA1 * mean + (1 - BETA1) * grad, BETA2 * square + (1 - BETA2) * grad**2


def adam(param, grad, mean, square, largest=0):
    mean, square = averages(grad, mean, square)
    largest = np.maximum(largest, square)
    deviation = np.sqrt(largest / (1 - BETA2**STEP)) + EPS
    return param - LR * mean / (1 - BETA1**STEP) / deviation, mean, square, largest


def transformers(param, grad, mean, square, step_size=None):
    mean, square = averages(grad, mean, square)
    step_size = step_size or LR * np.sqrt(1 - BETA2**STEP) / (1 - BETA1**STEP)
    return param - step_size * mean / (np.sqrt(square) + EPS), mean, square


def scaling(found_inf=0):
    return {
        "grad_scale": rocm.to_device([4], "int32"),
        "found_inf": rocm.to_device([found_inf], "int8"),
    }


def assert_all_equal(arrays, references):
    for array, reference in zip(arrays, references, strict=True):
        assert_equals_reference(array, reference)


@pytest.mark.parametrize("dtype", ["float32", "float16", "float64"])
def test_adam(handle, rng, dtype):
    (p, g, m, v, _), values = state(rng, dtype)
    miopen.fused_adam(handle, p, g, m, v, state_step=STEP, **SETTINGS)
    assert_all_equal((p, m, v), adam(*values[:4])[:3])


@pytest.mark.parametrize("adamw", [False, True])
def test_adam_with_weight_decay_climbs_if_asked(handle, rng, adamw):
    (p, g, m, v, _), (p64, g64, m64, v64, _) = state(rng)
    options = {"weight_decay": DECAY, "adamw": adamw, "maximize": True}
    miopen.fused_adam(handle, p, g, m, v, state_step=STEP, **options, **SETTINGS)
    start = (p64 * (1 - LR * DECAY), -g64) if adamw else (p64, DECAY * p64 - g64)
    assert_equals_reference(p, adam(*start, m64, v64)[0])


@pytest.mark.parametrize("found_inf", [0, 1])
def test_amsgrad_with_a_scaled_gradient_and_a_step_counter(handle, rng, found_inf):
    (p, _, m, v, most), (p64, _, *rest) = state(rng)
    (g, g64), counter = random(rng, SHAPE, "float16"), rocm.to_device([STEP - 1], "int32")
    options = {"max_exp_avg_sq": most, "amsgrad": True, "step_counter": counter}
    miopen.fused_adam(handle, p, g, m, v, **options, **scaling(found_inf), **SETTINGS)
    assert_all_equal((p, m, v, most), (p64, *rest) if found_inf else adam(p64, g64 / 4, *rest))
    assert counter.to_numpy() == STEP - found_inf


def test_adam_with_output(handle, rng):
    (p, _, m, v, most), (p64, _, *rest) = state(rng)
    g, g64 = random(rng, SHAPE, "float16")
    outputs, half = [rocm.empty(SHAPE) for _ in range(4)], rocm.empty(SHAPE, "float16")
    before, after = rocm.to_device([STEP - 1], "int32"), zeros(1, "int32")
    miopen.fused_adam_with_output(
        *(handle, p, outputs[0], g, m, outputs[1], v, outputs[2]),
        param_out_float16=half,
        max_exp_avg_sq_in=most,
        max_exp_avg_sq_out=outputs[3],
        amsgrad=True,
        step_counter_in=before,
        step_counter_out=after,
        **scaling(),
        **SETTINGS,
    )
    expected = adam(p64, g64 / 4, *rest)
    assert_all_equal((*outputs, half, p), (*expected, expected[0], p64))
    assert (before.to_numpy(), after.to_numpy()) == (STEP - 1, STEP)


@pytest.mark.parametrize("correct_bias", [True, False])
def test_transformers_adamw(handle, rng, correct_bias):
    (p, g, m, v, _), values = state(rng)
    options = {"state_step": STEP, "correct_bias": correct_bias}
    miopen.transformers_adamw(handle, p, g, m, v, **options, **SETTINGS)
    assert_all_equal((p, m, v), transformers(*values[:4], None if correct_bias else LR))


def test_transformers_adamw_with_a_scaled_gradient_and_a_step_counter(handle, rng):
    (p, _, m, v, _), (p64, _, m64, v64, _) = state(rng)
    (g, g64), counter = random(rng, SHAPE, "float16"), rocm.to_device([STEP - 1], "int32")
    miopen.transformers_adamw(handle, p, g, m, v, step_counter=counter, **scaling(), **SETTINGS)
    assert_all_equal((p, m, v), transformers(p64, g64 / 4, m64, v64))


@pytest.mark.parametrize("step_size", [None, 0.5])
def test_transformers_adamw_with_output_decays_the_weights_in_place(handle, rng, step_size):
    (p, _, m, v, _), (p64, _, m64, v64, _) = state(rng)
    (g, g64), half = random(rng, SHAPE, "float16"), rocm.empty(SHAPE, "float16")
    counter = rocm.to_device([STEP - 1], "int32")
    miopen.transformers_adamw_with_output(
        *(handle, p, p, g, m, m, v, v),
        param_out_float16=half,
        step_counter_in=counter,
        step_counter_out=counter,
        weight_decay=DECAY,
        step_size=step_size or -1,
        **scaling(),
        **SETTINGS,
    )
    moved, *rest = transformers(p64, g64 / 4, m64, v64, step_size)
    decayed = moved * (1 - LR * DECAY)
    assert_all_equal((p, half, m, v), (decayed, decayed, *rest))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"state_step": 0}, "either state_step"),
        (lambda: {"step_counter": zeros(1, "int32")}, "either state_step"),
        (lambda: {"beta1": 1}, "below 1"),
        (lambda: {"amsgrad": True}, "goes with amsgrad"),
        (lambda: {"max_exp_avg_sq": zeros(4)}, "goes with amsgrad"),
        (lambda: {"grad_scale": zeros(1)}, "grad_scale must have dtype int32"),
        (lambda: {"found_inf": zeros(1)}, "found_inf must have dtype int8"),
        (lambda: {"grad": zeros(4, "float16")}, "grad must have the parameter's type"),
        (lambda: {"exp_avg": zeros(3)}, "exp_avg must have shape"),
    ],
)
def test_adam_refusals(handle, options, message):
    arguments = {name: zeros(4) for name in ("param", "grad", "exp_avg", "exp_avg_sq")}
    with pytest.raises(ValueError, match=message):
        miopen.fused_adam(handle, **(arguments | {"state_step": 1} | options()))


def test_arguments_that_miopen_would_mishandle_are_refused(handle):
    p, g, m, v = (zeros(4) for _ in range(4))
    with pytest.raises(ValueError, match="weight_decay twice"):
        miopen.transformers_adamw(handle, p, g, m, v, state_step=1, weight_decay=DECAY)
    in_place = handle, p, p, g, m, m, v, v
    with pytest.raises(ValueError, match="float16 copy only"):
        miopen.fused_adam_with_output(
            *in_place, state_step=1, param_out_float16=zeros(4, "float16")
        )
    with pytest.raises(ValueError, match="both step counters"):
        miopen.fused_adam_with_output(*in_place, step_counter_in=zeros(1, "int32"))
