"""Convolution in NumPy, and the cases that the tests of convolution, fusion and Find 2.0 share."""

from dataclasses import dataclass

import numpy as np

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.support import channels_last


@dataclass(frozen=True)
class Case:
    """The shapes are those of the plain convolution: a transposed one maps `small` to `large`."""

    large: tuple = (2, 6, 5, 7)
    filters: tuple = (4, 6, 3, 3)
    pads: tuple = (1, 1)
    strides: tuple = (1, 1)
    dilations: tuple = (1, 1)
    transposed: bool = False
    dtype: str = "float32"
    channels_last: bool = False

    @property
    def groups(self):
        return self.large[1] // self.filters[1]

    def descriptor(self):
        mode = miopen.ConvolutionMode["TRANSPOSE" if self.transposed else "CONVOLUTION"]
        conv = miopen.ConvolutionDescriptor.new_nd(self.pads, self.strides, self.dilations, mode)
        conv.set_group_count(self.groups)
        return conv

    def to_device(self, values):
        return (channels_last if self.channels_last else rocm.to_device)(values, self.dtype)

    def blank(self, like):
        return self.to_device(np.full(like.shape, np.nan))

    def windows(self):
        """For each output pixel and filter tap, the flat index of its input pixel; -1 in a pad."""
        pixels = np.arange(np.prod(self.large[2:])).reshape(self.large[2:])
        padded = np.pad(pixels, [(pad, pad) for pad in self.pads], constant_values=-1)
        reach = [d * (k - 1) + 1 for d, k in zip(self.dilations, self.filters[2:], strict=True)]
        every = np.lib.stride_tricks.sliding_window_view(padded, reach)
        return every[tuple(slice(None, None, step) for step in (*self.strides, *self.dilations))]

    def solve(self, rng):
        """Random `x`, `w` and `dy`, and the `y`, `dx` and `dw` that follow, all as float64."""
        windows, rank = self.windows(), len(self.pads)
        small_shape = (self.large[0], self.filters[0], *windows.shape[:rank])
        large, w, small = (
            rng.standard_normal(shape).astype(self.dtype).astype(np.float64)
            for shape in (self.large, self.filters, small_shape)
        )
        # With the windows as a matrix of zeros and ones, each result is one contraction.
        taps = windows.reshape(np.prod(small_shape[2:]), -1, 1) == np.arange(large[0, 0].size)
        a = large.reshape(len(large), self.groups, self.filters[1], -1)
        b = w.reshape(self.groups, -1, self.filters[1], taps.shape[1])
        c = small.reshape(len(small), self.groups, -1, len(taps))
        down = np.einsum("ngci,gkct,oti->ngko", a, b, taps, optimize=True).reshape(small.shape)
        up = np.einsum("ngko,gkct,oti->ngci", c, b, taps, optimize=True).reshape(large.shape)
        dw = np.einsum("ngci,ngko,oti->gkct", a, c, taps, optimize=True).reshape(w.shape)
        if self.transposed:
            return {"x": small, "w": w, "dy": large, "y": up, "dx": down, "dw": dw}
        return {"x": large, "w": w, "dy": small, "y": down, "dx": up, "dw": dw}


PLAIN = Case()
TRANSPOSED = Case(large=(2, 6, 6, 7), filters=(4, 3, 3, 3), strides=(2, 2), transposed=True)
VOLUME = Case((2, 2, 4, 5, 3), (3, 2, 2, 3, 2), (0, 1, 1), (1, 2, 1), (1, 1, 1))
