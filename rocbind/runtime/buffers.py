"""Checks that an array may serve as a device buffer."""

from numbers import Integral
from types import SimpleNamespace
from typing import Any

from . import arrays, check
from .arrays import View
from .dtypes import BITS, can_hold
from .streams import Queue

_VENDORS = {"cuda": "CUDA", "rocm": "ROCm"}
_MOST_WORK: Any = 100_000  # steps of NumPy's search, after which two views count as overlapping


def take(
    buffer: object, platform: str, name: str, *, writes: bool = False, stream: Queue | None = None
) -> View:
    """Take in an array that lies on a device of the platform, or a raw address."""
    if isinstance(buffer, Integral):
        address = check.address(buffer, name)
        if not address:
            raise ValueError(f"{name} must not be null")
        return View(address, address)
    view = arrays.view(buffer, name, stream)
    require_platform(view, platform, name)
    layout = view.described
    if not view.address and layout.nbytes:
        raise ValueError(f"{name} has no memory")
    if writes and not view.writable:
        raise ValueError(f"{name} is written, but is read-only")
    if writes and layout.repeats:
        raise ValueError(f"{name} is written, but its elements overlap: it is {layout}")
    return view


def require_platform(view: View, platform: str, name: str) -> None:
    if view.platform == "host":
        raise ValueError(
            f"{name} is in host memory; copy it with rocbind.device.{platform}.to_device()"
        )
    if view.platform not in (None, platform):
        theirs, ours = _VENDORS[view.platform], _VENDORS[platform]
        raise ValueError(f"{name} is in {theirs} memory, and this library needs {ours} memory")


def require(view: View, name: str, nbytes: int = 0, dtype: str = "", alignment: int = 1) -> None:
    """Refuse a flat buffer that is too short, has gaps, or is of another type."""
    layout = view.layout
    if layout is not None:
        if not layout.contiguous:
            raise ValueError(f"{name} must be contiguous, but is {layout}")
        if dtype and not can_hold(layout.dtype, dtype):
            raise TypeError(f"{name} must be an array of {dtype}, not of {layout.dtype}")
        if layout.nbytes < nbytes:
            raise ValueError(f"{name} must have at least {nbytes} bytes, not {layout.nbytes}")
    if view.address % alignment:
        raise ValueError(f"{name} must be aligned to {alignment} bytes, not {view.alignment}")


def size(view: View, needed: int) -> int:
    """The size to tell C. A raw address is trusted to have what is needed."""
    if view.layout is None:
        return needed if view.address else 0
    return view.layout.nbytes


def overlap(first: View, second: View) -> bool:
    """Whether two arrays share memory. Views with gaps may interleave harmlessly."""
    one, other = first.layout, second.layout
    if one is None or other is None or not one.nbytes or not other.nbytes:
        return False
    if first.address >= second.address + other.nbytes:
        return False
    if second.address >= first.address + one.nbytes:
        return False
    if first.address == second.address or (one.dense and other.dense):
        return True
    return _share_an_element(first, second)


def _share_an_element(first: View, second: View) -> bool:
    """Ask NumPy, which solves this from addresses and strides, and reads no memory."""
    import numpy

    outlines = []
    for view in (first, second):
        layout = view.described
        size, rest = divmod(BITS[layout.dtype], 8)
        if rest:
            return True
        interface = {
            "version": 3,
            "data": (view.address, True),
            "shape": layout.shape,
            "strides": tuple(stride * size for stride in layout.strides),
            "typestr": f"|V{size}",
        }
        outlines.append(numpy.asarray(SimpleNamespace(__array_interface__=interface)))
    return numpy.may_share_memory(outlines[0], outlines[1], _MOST_WORK)
