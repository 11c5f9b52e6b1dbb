import gc
import weakref

import numpy as np
import pytest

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


def test_without_a_reserve_space_the_seed_decides_the_mask(handle, states):
    same, other = (
        restored(handle, states),
        miopen.DropoutDescriptor(handle, 0.25, new_states(handle), 8),
    )
    y, dx, y_other = (rocm.to_device(np.ones(SHAPE), "float32") for _ in range(3))
    same.forward(handle, y, y)
    same.backward(handle, dx, dx)
    other.forward(handle, y_other, y_other)
    assert_equals_reference(dx, (y.to_numpy() != 0) / 0.75)
    assert (y.to_numpy() != y_other.to_numpy()).any()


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


@pytest.mark.parametrize(
    "options", [{"rate": -0.1}, {"rate": 1.1}, {"rate": np.nan}, {"state_evo": True}]
)
def test_settings_that_cannot_work_are_refused(handle, states, options):
    with pytest.raises(ValueError, match=r"dropout must be|state_evo"):
        restored(handle, states, **options)


def test_operands_that_the_kernel_misreads_are_refused(handle, states):
    dropout, values = restored(handle, states), np.ones(SHAPE)
    with pytest.raises(ValueError, match="float32 or float16"):
        dropout.forward(handle, rocm.empty(SHAPE, "float64"), rocm.empty(SHAPE, "float64"))
    with pytest.raises(ValueError, match="contiguous"):
        dropout.forward(handle, channels_last(values), channels_last(values))
