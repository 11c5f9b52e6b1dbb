"""Tensors with any strides, inside a buffer that shows whatever else a kernel writes."""

from numpy.lib.stride_tricks import as_strided

from rocbind import miopen
from rocbind.runtime.values.shapes import packed, span
from tests.miopen.support import random
from tests.support import assert_equals_reference


class Strided:
    def __init__(self, rng, shape, strides=None):
        self.shape, self.strides = shape, strides or packed(shape)
        self._buffer, self._before = random(rng, 2 * span(shape, self.strides))
        descriptor = miopen.TensorDescriptor(miopen.DataType.FLOAT, shape, self.strides)
        self.bound = descriptor.bind(self._buffer)
        self.values = self._elements(self._before)

    def _elements(self, memory):
        return as_strided(memory, self.shape, [memory.itemsize * each for each in self.strides])

    def assert_became(self, reference):
        expected = self._before.copy()
        self._elements(expected)[...] = reference
        assert_equals_reference(self._buffer, expected)


def strides_of(shape, order, gap=0, step=1):
    """Axes in this order, outermost first, with `gap` unused elements after each."""
    strides = [0] * len(shape)
    for axis in reversed(order):
        strides[axis] = step
        step *= shape[axis] + gap
    return tuple(strides)
