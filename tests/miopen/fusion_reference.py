"""Fused operations in NumPy, for the tests of fusion plans and of fused problems."""

import numpy as np

from rocbind.device import rocm
from rocbind.miopen import ActivationMode, BatchNormMode

SHAPE = (4, 3, 2, 6)
ALPHA, BETA, GAMMA = CONSTANTS = 0.25, 0.75, 3.0
EPSILON, FACTOR = 0.01, 0.2
ACTIVATIONS = {
    ActivationMode.RELU: lambda x: np.maximum(x, 0),
    ActivationMode.TANH: lambda x: BETA * np.tanh(ALPHA * x),
    ActivationMode.POWER: lambda x: np.maximum(ALPHA + BETA * x, 0) ** GAMMA,
}


def blank(like, dtype="float32"):
    return rocm.to_device(np.full(like.shape, np.nan), dtype)


class BatchNorm:
    """Random parameters for a batch norm of `x`, and what each direction makes of them."""

    def __init__(self, rng, x, mode):
        self.x, self.axes = x, (0, 2, 3) if mode == BatchNormMode.SPATIAL else (0,)
        self.saved_mean = x.mean(self.axes, keepdims=True)
        self.saved_inv_variance = (x.var(self.axes, keepdims=True) + EPSILON) ** -0.5
        self.scale, self.bias, self.mean = rng.standard_normal((3, *self.saved_mean.shape))
        self.variance = rng.uniform(0.5, 2, self.mean.shape)
        self._normal = (x - self.saved_mean) * self.saved_inv_variance

    def on_device(self, *names):
        return [rocm.to_device(getattr(self, name), "float32") for name in names]

    def inferred(self):
        return self.scale * (self.x - self.mean) / np.sqrt(self.variance + EPSILON) + self.bias

    def trained(self):
        return self.scale * self._normal + self.bias

    def statistics(self):
        """The two that are saved, then `mean` and `variance` once they are updated."""
        variance = self.x.var(self.axes, keepdims=True, ddof=1)
        return (
            self.saved_mean,
            self.saved_inv_variance,
            (1 - FACTOR) * self.mean + FACTOR * self.saved_mean,
            (1 - FACTOR) * self.variance + FACTOR * variance,
        )

    def gradients(self, activation, dy):
        """Of `x`, `scale` and `bias`, where `dy` is that of the activation's output."""
        before = self.trained()
        dy = dy * (activation(before + 1e-6) - activation(before - 1e-6)) / 2e-6
        dscale, dbias = (each.sum(self.axes, keepdims=True) for each in (dy * self._normal, dy))
        centered = dy - (dbias + dscale * self._normal) * dbias.size / dy.size
        return self.scale * self.saved_inv_variance * centered, dscale, dbias
