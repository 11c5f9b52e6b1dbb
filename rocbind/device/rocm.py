"""Device memory and streams on ROCm."""

from .. import hip
from . import stream
from .array import Array
from .platform import Platform
from .surface import Surface

__all__ = ["Array", "Stream", "available", "empty", "synchronize", "to_device", "zeros"]

_platform = Platform("rocm", "ROCm", hip, witness=hip.raw.hipMalloc)
_surface = Surface(_platform)

available = _surface.available
empty = _surface.empty
synchronize = _surface.synchronize
to_device = _surface.to_device
zeros = _surface.zeros


class Stream(stream.Stream):
    """A ROCm stream on the current device."""

    _platform = _platform
