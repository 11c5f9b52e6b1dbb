"""Helpers for the tests that run MIOpen."""

import numpy as np

from rocbind import miopen
from rocbind.device import rocm


def loaded_release():
    """Some functions came with ROCm 7. A test of one expects `UnsupportedError` before that."""
    return "7.2.4" if miopen.get_version() >= (3, 5) else "6.4.3"


def on_device(values, dtype="float32"):
    """A device array, and as float64 the values that it holds after rounding."""
    array = rocm.to_device(values, dtype)
    return array, array.to_numpy().astype(np.float64)


def random(rng, shape, dtype="float32"):
    return on_device(rng.standard_normal(shape), dtype)


def channels_last(values, dtype="float32"):
    """An array of the same shape, with its second axis innermost in memory."""
    order = (0, *range(2, values.ndim), 1)
    return rocm.to_device(values.transpose(order), dtype).transpose(*np.argsort(order))


def gradient(function, values):
    """The derivative of a scalar function, by central differences."""
    steps = 1e-6 * np.eye(values.size).reshape(-1, *values.shape)
    slopes = [(function(values + step) - function(values - step)) / 2e-6 for step in steps]
    return np.reshape(slopes, values.shape)
