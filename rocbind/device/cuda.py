"""Device memory and streams on CUDA."""

from .. import cudadriver, cudart
from ..runtime.arrays.platform import platform_of
from . import stream
from .array import Array
from .surface import Surface

__all__ = ["Array", "Stream", "available", "empty", "synchronize", "to_device", "zeros"]

_platform = platform_of("cuda", cudart, cudadriver)
_surface = Surface(_platform)

available = _surface.available
empty = _surface.empty
synchronize = _surface.synchronize
to_device = _surface.to_device
zeros = _surface.zeros


class Stream(stream.Stream):
    """A CUDA stream on the current device."""

    _platform = _platform
