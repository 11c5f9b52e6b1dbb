"""Device memory and streams with NumPy alone: `rocbind.device.rocm` and `rocbind.device.cuda`."""

from .array import Array
from .stream import Stream

__all__ = ["Array", "Stream"]
