"""Local response normalization on an AMD GPU, with NumPy alone."""

import numpy as np

from rocbind import miopen
from rocbind.device import rocm

images = np.random.default_rng(0).standard_normal((2, 7, 3, 5), dtype=np.float32)
x, y = rocm.to_device(images), rocm.empty(images.shape, images.dtype)

lrn = miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, n=5, alpha=0.1, beta=0.75, k=2.0)
with miopen.Handle() as handle:
    lrn.forward(handle, x, y)

squares = np.pad(images**2, [(0, 0), (2, 2), (0, 0), (0, 0)])
mean = np.lib.stride_tricks.sliding_window_view(squares, 5, axis=1).mean(axis=-1)
expected = images / (2.0 + 0.1 * mean) ** 0.75
print("largest difference from NumPy:", np.abs(y.to_numpy() - expected).max())
