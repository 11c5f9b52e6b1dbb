"""Helpers for the tests of MIOpen's layers."""

from contextlib import contextmanager

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm


def zeros(shape, dtype="float32"):
    return rocm.to_device(np.zeros(shape), dtype)


def column_major(values, dtype="float32"):
    return rocm.to_device(values.T, dtype).transpose(*reversed(range(values.ndim)))


def with_gaps(*shape):
    """Every second element of a buffer."""
    strides = np.empty(shape, "int16").strides
    descriptor = miopen.TensorDescriptor(miopen.DataType.FLOAT, shape, strides)
    return descriptor.bind(zeros(2 * np.prod(shape)))


def standardize(values, axes, epsilon=1e-5):
    centered = values - values.mean(axes, keepdims=True)
    return centered / np.sqrt(values.var(axes, keepdims=True) + epsilon)


@contextmanager
def declined_by(function, reason="MIOpen"):
    """Expect the error for a valid call that MIOpen has no kernel for."""
    with pytest.raises(
        rocbind.StatusError, match=f"{function} .*NOT_IMPLEMENTED.*{reason}"
    ) as caught:
        yield
    assert (caught.value.function, caught.value.status) == (function, miopen.Status.NOT_IMPLEMENTED)
