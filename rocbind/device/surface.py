"""The functions that `rocm` and `cuda` both offer."""

from collections.abc import Sequence
from ctypes import c_int64
from typing import TYPE_CHECKING, Any

from ..runtime.arrays.platform import Platform
from ..runtime.values import check
from ..runtime.values.layouts import Layout, layout_of
from . import host
from .array import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike


class Surface:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    def available(self) -> bool:
        """Whether the runtime loads and finds a device."""
        return self._platform.device_count > 0

    def synchronize(self) -> None:
        """Block until all work on the current device has ended, and free unused memory."""
        self._platform.synchronize()

    def empty(self, shape: int | Sequence[int], dtype: "DTypeLike" = "float32") -> Array:
        """A row-major array on the current device, with whatever its memory held."""
        sizes: Any = shape if hasattr(shape, "__len__") else (shape,)
        layout = layout_of(host.dtype_name(dtype), check.integers(sizes, c_int64, "shape", 0), None)
        return self.of_layout(layout)

    def of_layout(self, layout: Layout) -> Array:
        return Array(self._platform.pool.allocate(layout.nbytes), layout)

    def zeros(self, shape: int | Sequence[int], dtype: "DTypeLike" = "float32") -> Array:
        """A row-major array on the current device, with every bit zero."""
        array = self.empty(shape, dtype)
        array._overwrite(self._platform.api.memset, 0)
        return array

    def to_device(self, array: "ArrayLike", dtype: "DTypeLike | None" = None) -> Array:
        """A row-major copy on the current device, converted to `dtype` if one is given."""
        source = host.numbers(array, "array")
        name = host.dtype_name(source.dtype if dtype is None else dtype)
        encoded = host.encode(source, name, "array")
        copy = self.empty(source.shape, name)
        copy._upload(encoded)
        return copy
