"""Takes arrays in, and checks that they may serve as device buffers."""

from numbers import Integral
from types import SimpleNamespace
from typing import Any

from ...errors import GradientError
from ..values import check
from ..values.dtypes import BITS
from .frameworks import framework_of
from .streams import StreamRef
from .views import View

VENDORS = {"cuda": "CUDA", "rocm": "ROCm"}
_MOST_WORK: Any = 100_000  # steps of NumPy's search, after which two views count as overlapping


def view(array: Any, name: str, stream: StreamRef | None = None) -> View:
    """Read an array whose values are those of its memory."""
    found = any_view(array, name, stream)
    if found.twist is not None:
        what = "negative strides" if found.twist.flipped else "a conjugated or negated tensor"
        raise ValueError(f"{name}: a library cannot read {what}; pass a copy")
    return found


def any_view(array: Any, name: str, stream: StreamRef | None = None) -> View:
    """Read an array. A DLPack producer makes it ready on `stream`, or on the default one."""
    if hasattr(type(array), "_rocbind_view"):
        own: View = array._rocbind_view
        return own
    try:
        if (framework := framework_of(array.__class__)) is not None:
            return framework.read(array)
        from . import protocols

        return protocols.read(array, stream)
    except TypeError as failure:
        raise TypeError(f"{name}: {failure}") from None
    except (ValueError, BufferError) as failure:
        raise ValueError(f"{name}: {failure}") from None
    except OverflowError as failure:
        raise OverflowError(f"{name}: {failure}") from None


def view_or_address(buffer: Any, name: str, stream: StreamRef | None) -> View:
    if isinstance(buffer, Integral):
        return View(check.address(buffer, name))
    return view(buffer, name, stream)


def take(
    buffer: object,
    platform: str,
    name: str,
    *,
    writes: bool = False,
    stream: StreamRef | None = None,
) -> View:
    """Take in an array that lies on a device of the platform, or a raw address."""
    found = view_or_address(buffer, name, stream)
    if found.layout is None:
        if not found.address:
            raise ValueError(f"{name} must not be null")
        return found
    require_platform(found, platform, name)
    require_usable(found, name, writes=writes)
    return found


def require_untracked(view: View, name: str) -> None:
    if view.is_tracked:
        raise GradientError(name)


def require_usable(found: View, name: str, *, writes: bool) -> None:
    layout = found.described
    if not found.address and layout.nbytes:
        raise ValueError(f"{name} has no memory")
    if writes and not found.writable:
        raise ValueError(f"{name} is written, but is read-only, or does not say that it is not")
    if writes and layout.repeats:
        raise ValueError(f"{name} is written, but its elements overlap: it is {layout}")


def require_platform(view: View, platform: str, name: str) -> None:
    if view.platform == "host":
        raise ValueError(
            f"{name} is in host memory; copy it with rocbind.device.{platform}.to_device()"
        )
    if view.platform not in (None, platform):
        theirs, ours = VENDORS[view.platform], VENDORS[platform]
        raise ValueError(f"{name} is in {theirs} memory, and this library needs {ours} memory")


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
            "typestr": f"|S{size}",  # NumPy 2.1.0 crashes on V
        }
        outlines.append(numpy.asarray(SimpleNamespace(__array_interface__=interface)))
    return numpy.may_share_memory(outlines[0], outlines[1], _MOST_WORK)
