"""A minimal device array: enough to feed the bindings and read their results."""

from collections.abc import Callable, Sequence
from ctypes import c_int64
from math import prod
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from ..runtime.arrays import dlpack, streams
from ..runtime.arrays.ordering import Mark
from ..runtime.arrays.pool import Allocation
from ..runtime.arrays.views import View
from ..runtime.values import check
from ..runtime.values.dtypes import BITS, DLPACK_TYPES
from ..runtime.values.layouts import Layout, layout_of
from . import host

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray


def _integers(arguments: tuple[object, ...], name: str) -> tuple[int, ...]:
    """Integers that were given one by one, or as one sequence."""
    as_one = len(arguments) == 1 and hasattr(arguments[0], "__len__")
    return check.integers(arguments[0] if as_one else arguments, c_int64, name)


class Array:
    """An array in device memory, made by `to_device`, `empty` or `zeros`. It offers DLPack."""

    __slots__ = ("__weakref__", "_layout", "_memory", "_rocbind_view")

    def __init__(self, memory: Allocation, layout: Layout) -> None:
        self._memory, self._layout, block = memory, layout, memory.block
        place = memory.platform.name, block.device
        self._rocbind_view = View(block.address, layout, *place, owner=memory, block=block)

    if TYPE_CHECKING:

        @property
        def shape(self) -> tuple[int, ...]: ...

    else:
        shape = property(attrgetter("_layout.shape"))  # each launch reads it

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self._layout.nbytes

    @property
    def dtype(self) -> Any:
        """A `numpy.dtype`, or the name of a type that NumPy lacks."""
        import numpy

        name = self._layout.dtype
        return numpy.dtype(name) if hasattr(numpy, name) else name

    @property
    def device(self) -> int:
        return self._memory.block.device

    def as_raw(self) -> int:
        """The device address, valid while the array lives."""
        block = self._memory.block
        if block.is_inherited:  # whoever is given the address cannot know of that work
            self._wait()
        block.is_shared = True
        return block.address

    def _wait(self) -> None:
        """Block until the work that uses this memory has ended."""
        platform, block = self._memory.platform, self._memory.block
        if block.is_shared:
            platform.call_on(block.device, platform.synchronize)
        else:
            platform.call_on(block.device, platform.ordering.wait_for, block.marks)
        block.is_inherited = False

    def _overwrite(self, write: Callable[[int, int, int], None], source: int) -> None:
        """Copy or fill on the default stream, once earlier work has ended."""
        if self.nbytes:
            self._wait()
            platform, block = self._memory.platform, self._memory.block
            block.marks = {Mark(streams.DEFAULT)}  # such a call may return before the data arrives
            platform.call_on(block.device, write, block.address, source, self.nbytes)

    def reshape(self, *shape: int | Sequence[int]) -> "Array":
        """A view of a contiguous array in another shape. One size may be -1."""
        if not self._layout.contiguous:
            raise ValueError(f"only a contiguous array can be reshaped, not {self._layout}")
        sizes = given = _integers(shape, "shape")
        known = prod(size for size in given if size != -1)
        if given.count(-1) == 1 and known:
            sizes = tuple(self.size // known if size == -1 else size for size in given)
        if min(sizes, default=0) < 0 or prod(sizes) != self.size:
            raise ValueError(f"shape: {self._layout} cannot be seen as {given}")
        return Array(self._memory, layout_of(self._layout.dtype, sizes, None))

    def transpose(self, *axes: int | Sequence[int]) -> "Array":
        """A view with the axes in this order; reversed if none are given."""
        given = _integers(axes, "axes") if axes else tuple(reversed(range(self.ndim)))
        order = [axis + self.ndim if axis < 0 else axis for axis in given]
        if sorted(order) != list(range(self.ndim)):
            raise ValueError(f"axes must name each of {self.ndim} axes once, not {given}")
        dtype, shape, strides = self._layout[:3]
        layout = layout_of(dtype, tuple(shape[i] for i in order), tuple(strides[i] for i in order))
        return Array(self._memory, layout)

    def view(self, dtype: "DTypeLike") -> "Array":
        """A view of the same bits as another type of the same size."""
        name = host.dtype_name(dtype)
        if BITS[name] != BITS[self._layout.dtype]:
            raise ValueError(f"dtype: {name} and {self._layout.dtype} differ in size")
        return Array(self._memory, layout_of(name, self.shape, self._layout.strides))

    def copy_from(self, values: "ArrayLike") -> None:
        """Overwrite the array with host values of its shape, after the work that uses it."""
        source = host.numbers(values, "values")
        if source.shape != self.shape:
            raise ValueError(f"values must have shape {self.shape}, not {source.shape}")
        outermost_first = sorted(range(self.ndim), key=lambda axis: -self._layout.strides[axis])
        self._upload(host.encode(source.transpose(outermost_first), self._layout.dtype, "values"))

    def _upload(self, encoded: "NDArray[Any]") -> None:
        self._overwrite(self._memory.platform.api.memcpy, encoded.ctypes.data)

    def to_numpy(self) -> "NDArray[Any]":
        """Wait for the work that writes the array, and copy it. bfloat16 comes as float32."""
        import numpy

        platform, address = self._memory.platform, self._memory.block.address
        copy = numpy.empty(self.nbytes, numpy.uint8)
        self._wait()
        if self.nbytes:
            platform.call_on(self.device, platform.api.memcpy, copy.ctypes.data, address, copy.size)
        values = host.decode(copy, self._layout.dtype)
        strides = [stride * values.itemsize for stride in self._layout.strides]
        return numpy.ndarray(self.shape, values.dtype, values, strides=strides)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.DEVICE_TYPES[self._memory.platform.name], self.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("this array is exported only as it is; to_numpy() copies it")
        block, platform = self._memory.block, self._memory.platform
        if stream != dlpack.NO_ORDERING:
            consumer = streams.take(stream, platform.name, "stream") or streams.DEFAULT
            platform.call_on(block.device, platform.ordering.before, [self._rocbind_view], consumer)
            block.is_inherited = False
        self.as_raw()
        return self._capsule(max_version)

    def _capsule(self, max_version: tuple[int, int] | None) -> Any:
        # A deleter must be C code, as consumers call it from any thread and during exit. So
        # NumPy makes the capsule, for a stand-in that it never reads, and we fill in the rest.
        import numpy

        code, bits = DLPACK_TYPES[self._layout.dtype]
        interface = {
            "version": 3,
            "data": (self._memory.block.address or 1, False),
            "shape": self.shape,
            "strides": tuple(stride * bits // 8 for stride in self._layout.strides),
            "typestr": "<c16" if bits == 128 else f"<u{bits // 8}",
        }
        stand_in = numpy.asarray(SimpleNamespace(__array_interface__=interface, owner=self))
        capsule = stand_in.__dlpack__(max_version=max_version)
        tensor = dlpack.open_capsule(capsule).tensor
        tensor.data, tensor.code = self._memory.block.address, code
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule

    def __array__(self, *options: object, **keywords: object) -> NoReturn:
        raise TypeError("a device array is not in host memory; use to_numpy()")

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("a device array cannot be copied or pickled; use to_numpy()")

    def __repr__(self) -> str:
        return f"<Array {self._layout} on {self._memory.platform.name}:{self.device}>"
