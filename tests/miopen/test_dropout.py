import gc
import weakref

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.support import channels_last, random
from tests.support import assert_equals_reference

SHAPE = (2, 3, 8, 9)


def new_states(handle):
    return rocm.empty(miopen.DropoutDescriptor.get_states_size(handle), "uint8")


@pytest.fixture(scope="module")
def states(handle):
    states = new_states(handle)
    miopen.DropoutDescriptor(handle, 0.25, states, 7)
    return states


def restored(handle, states, rate=0.25, **options):
    dropout = miopen.DropoutDescriptor()
    dropout.restore(handle, rate, states, 7, **options)
    return dropout


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_both_directions_apply_one_mask(handle, rng, dtype):
    dropout = miopen.DropoutDescriptor(handle, 0.25, new_states(handle), 7)
    (x, x64), (dy, dy64) = random(rng, SHAPE, dtype), random(rng, SHAPE, dtype)
    y, dx = rocm.empty(SHAPE, dtype), rocm.empty(SHAPE, dtype)
    mask = rocm.empty(dropout.get_reserve_space_size(x), "uint8")
    dropout.forward(handle, x, y, reserve_space=mask)
    dropout.backward(handle, dy, dx, reserve_space=mask)
    kept = mask.to_numpy().reshape(SHAPE)
    assert 0.65 < kept.mean() < 0.85
    assert_equals_reference(y, x64 * kept / 0.75)
    assert_equals_reference(dx, dy64 * kept / 0.75)


def masks_of(handle, seed, count):
    dropout = miopen.DropoutDescriptor(handle, 0.25, new_states(handle), seed)
    x, y = rocm.to_device(np.ones(5000), "float32"), rocm.empty(5000)
    prepared = rocbind.prepare(dropout.forward, handle, x, y)
    for index in range(count):
        prepared() if index % 2 else dropout.forward(handle, x, y)
        yield y.to_numpy() != 0


def test_each_call_draws_a_new_mask_and_a_seed_repeats_a_run(handle):
    masks = np.array([*masks_of(handle, 7, 6), *masks_of(handle, 8, 2)])
    assert (masks[:6] == [*masks_of(handle, 7, 6)]).all()
    assert abs(masks.mean(1) - 0.75).max() < 0.03
    assert abs(np.corrcoef(masks) - np.eye(8)).max() < 0.06


def test_the_gradient_needs_the_mask(handle, states):
    with pytest.raises(ValueError, match="reserve_space is required"):
        restored(handle, states).backward(handle, rocm.zeros(SHAPE), rocm.empty(SHAPE))


def test_states_at_an_address_advance_too(handle, states):
    dropout, before = restored(handle, states.as_raw()), states.to_numpy()
    dropout.forward(handle, rocm.zeros(SHAPE), rocm.empty(SHAPE))
    assert (states.to_numpy() != before).mean() > 0.9


def test_a_given_mask_is_applied(handle, rng, states):
    dropout, kept = restored(handle, states, 0.5, use_mask=True), rng.random(SHAPE) < 0.5
    (x, x64), y = random(rng, SHAPE), rocm.empty(SHAPE)
    dropout.forward(handle, x, y, reserve_space=rocm.to_device(kept))
    assert_equals_reference(y, x64 * kept * 2)
    for call in dropout.forward, dropout.backward:
        with pytest.raises(ValueError, match="reserve_space is required"):
            call(handle, x, y)


def test_get_gives_the_address_of_the_states(handle, states):
    expected = (0.25, states.as_raw(), 7, False, False, miopen.RNGType.PSEUDO_XORWOW)
    assert restored(handle, states).get(handle) == expected


def test_the_states_live_as_long_as_the_descriptor(handle):
    states = new_states(handle)
    dropout, alive = restored(handle, states), weakref.ref(states)
    del states
    gc.collect()
    assert alive() is not None
    dropout.close()
    assert alive() is None


@pytest.mark.parametrize("options", [{"rate": -0.1}, {"rate": 1.1}, {"rate": np.nan}])
def test_settings_that_cannot_work_are_refused(handle, states, options):
    with pytest.raises(ValueError, match="dropout must be"):
        restored(handle, states, **options)


def test_operands_that_the_kernel_misreads_are_refused(handle, states):
    dropout, values = restored(handle, states), np.ones(SHAPE)
    with pytest.raises(ValueError, match="float32 or float16"):
        dropout.forward(handle, rocm.empty(SHAPE, "float64"), rocm.empty(SHAPE, "float64"))
    with pytest.raises(ValueError, match="contiguous"):
        dropout.forward(handle, channels_last(values), channels_last(values))
