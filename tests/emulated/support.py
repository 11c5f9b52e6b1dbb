"""Small whole numbers, on which every type is exact."""

import numpy as np

from rocbind.device import rocm

put = rocm.to_device

M, N, K = 19, 24, 32


def whole(rng, shape, dtype, order="row"):
    """A device array, and its values as float64. "column" order swaps the last two strides."""
    values = rng.integers(-3, 4, shape).astype("float64")
    if order == "row":
        return put(values, dtype), values
    axes = *range(values.ndim - 2), values.ndim - 1, values.ndim - 2
    return put(values.transpose(axes), dtype).transpose(*axes), values


def gelu(x):
    return x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3)))
