"""Seeded trials of a call against PyTorch on the CPU, in float64, on awkward sizes and values."""

import os

import numpy as np
import pytest
import torch

from rocbind.device import rocm
from tests import support
from tests.miopen.support import channels_last

# Most new sizes cost a compilation, so CI draws few. Values are free.
SEEDS = range(*map(int, os.environ.get("ROCBIND_TEST_SEEDS", "0:1").split(":")))
REAL = ("float32", "float16", "bfloat16")
LARGEST = {"float64": 1e300, "float32": 3e38, "float16": 65000, "bfloat16": 3e38}
SMALLEST = {"float16": 1.2e-7}


class Trial:
    def __init__(self, name, seed, dtype):
        self.dtype, self._rng = dtype, np.random.default_rng([seed, *f"{name}{dtype}".encode()])
        self.place, self._mean, self._spread = rocm.to_device, 0, 1

    def pick(self, *choices):
        return choices[self._rng.integers(len(choices))]

    def in_any_layout(self):
        self.place = self.pick(rocm.to_device, channels_last)

    def regimes(self):
        """Ordinary values, those far from zero, those near float16's limit, and small ones."""
        far = (50, 1) if "16" in self.dtype else (1000, 0.1)
        for self._mean, self._spread in (0, 1), far, (0, 12000), (0, 1e-3):
            yield self._mean

    def given(self, values, dtype=None):
        """A device array, and a tensor of the values that it holds after rounding."""
        place = self.place if values.ndim > 3 else rocm.to_device
        array = place(values, dtype or self.dtype)
        return array, torch.tensor(array.to_numpy(), dtype=torch.float64, requires_grad=True)

    def hard(self, *shape):
        return self.given(self._mean + self._spread * self._rng.standard_normal(shape).clip(-5, 5))

    def plain(self, *shape, dtype=None):
        return self.given(self._rng.standard_normal(shape), dtype)

    def integers(self, stop, *shape):
        return self._rng.integers(stop, size=shape)

    def blank(self, *shape, dtype=None):
        return self.given(np.full(shape, np.nan), dtype)[0]

    def check(self, array, expected, *, slack=1, scale=0):
        """Errors count against the largest value, or against `scale` where terms have cancelled."""
        actual, dtype = array.to_numpy().astype("float64"), str(array.dtype)
        expected = expected.detach().numpy().reshape(actual.shape)
        fits = abs(expected) < LARGEST[dtype]
        expected, largest = expected * fits, max(abs(expected * fits).max(), float(scale), 1e-300)
        coarsest = max(support.TOLERANCES[dtype], support.TOLERANCES[self.dtype])
        tolerance = slack * coarsest + SMALLEST.get(dtype, 1e-37) / largest
        # The last item sets the scale.
        pair = (np.append(np.where(fits, each, 0), largest) for each in (actual, expected))
        try:
            support.assert_equals_reference(*pair, tolerance)
        except AssertionError as failure:
            failure.add_note(
                f"{array.shape}, values {self._mean} +- {self._spread}, largest {largest}"
            )
            raise


def trials(*dtypes):
    """Gives a test its `trial`, once for each type and seed."""
    cases = [(seed, dtype) for dtype in dtypes or REAL for seed in SEEDS]
    ids = [f"{dtype}-{seed}" for seed, dtype in cases]
    return pytest.mark.parametrize("trial", cases, ids=ids, indirect=True)


def gradients(result, dy, *inputs):
    return torch.autograd.grad(result, inputs, dy.reshape(result.shape), retain_graph=True)
