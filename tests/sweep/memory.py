"""Spoiled arrays. Most lie over a valid array's memory, so only a check can tell them apart."""

import copy
from importlib import import_module
from numbers import Integral
from types import SimpleNamespace

import numpy as np

from rocbind.device.array import Array
from rocbind.runtime.arrays import buffers, dlpack
from rocbind.runtime.values.dtypes import BITS
from rocbind.runtime.values.layouts import layout_of
from tests.support import InterfaceArray


class FakeArray:
    """A fake, for what no library here makes: it offers DLPack, and claims what it is told to."""

    def __init__(self, view, *, layout=None, platform=None, is_read_only=False):
        place = SimpleNamespace(name=platform or view.platform)
        block = SimpleNamespace(address=view.address, device=view.device or 0)
        self._array = Array(SimpleNamespace(platform=place, block=block), layout or view.layout)
        self._view, self._is_read_only = view, is_read_only

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()

    def __dlpack__(self, *, stream=None, max_version=None):
        capsule = self._array._capsule(max_version)
        dlpack.open_capsule(capsule).flags = self._is_read_only
        return capsule


def view_of(array, platform):
    """None for no array: an omitted one, or a raw address."""
    if array is None or isinstance(array, Integral):
        return None
    view = copy.copy(buffers.view(array, "the valid array"))
    view.platform = platform  # which not every array says
    return view


def allocate(platform, nbytes):
    return view_of(import_module(f"rocbind.device.{platform}").empty(nbytes, "uint8"), platform)


def relaid(view, dtype, shape, strides=None):
    layout = layout_of(dtype, shape, strides)
    if view.block is not None:
        return Array(view.owner, layout)
    return FakeArray(view, layout=layout)


def first_bytes(view, nbytes):
    return relaid(view, "uint8", (nbytes,))


def halved(view, axis):
    """Packed in the same order of axes, so that it is not refused for its gaps."""
    dtype, shape, strides = view.layout[:3]
    shape = (*shape[:axis], (shape[axis] + 1) // 2, *shape[axis + 1 :])
    packed, step = [0] * len(shape), 1
    for each in sorted(reversed(range(len(shape))), key=strides.__getitem__):
        packed[each], step = step, step * shape[each]
    return relaid(view, dtype, shape, tuple(packed))


def narrowed(view):
    """The same shape in fewer bytes; None if its elements are single bytes."""
    dtype, shape, strides = view.layout[:3]
    narrower = {"float64": "float32", "float32": "float16", "int64": "int32"}.get(dtype, "int8")
    return relaid(view, narrower, shape, strides) if BITS[dtype] > 8 else None


def on_host(view):
    if view is None:
        return np.zeros(4, "float32")
    dtype, shape = view.layout[:2]
    return np.zeros(shape, dtype if hasattr(np, dtype) else "uint8")


def unlabelled_host(view):
    """Host memory behind `__cuda_array_interface__`, which does not say where memory is."""
    dtype, shape, strides, nbytes = view.layout[:4]
    element = np.dtype(dtype if hasattr(np, dtype) else "uint8")
    host = np.zeros(nbytes + 256, "uint8")
    aligned = host.ctypes.data + -host.ctypes.data % 256
    steps = tuple(each * element.itemsize for each in strides)
    return InterfaceArray(shape, element.str, aligned, strides=steps, owner=host)


def of_another_vendor(view):
    return FakeArray(view, platform={"cuda": "rocm", "rocm": "cuda"}[view.platform])


def read_only(view):
    return FakeArray(view, is_read_only=True)
