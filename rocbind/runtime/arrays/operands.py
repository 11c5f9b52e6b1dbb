"""Descriptors of arrays, and a descriptor with its buffer as one argument."""

from _thread import _local as local
from _thread import get_ident
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, Self, TypeAlias, TypeVar

from ..objects.descriptors import Descriptor, instance
from ..values import shapes
from ..values.dtypes import can_hold
from ..values.layouts import Layout, layout_of
from . import buffers
from .views import ArrayLike, Buffer

ArrayDescriptorT = TypeVar("ArrayDescriptorT", bound="ArrayDescriptor")


class _Scope(local):
    """Calls on separate handles run side by side, so they get separate descriptors for arrays."""

    handle = 0  # the serial number of the one that this thread is calling


SCOPE = _Scope()


class ArrayDescriptor(Descriptor):
    """The base of generated classes that say how an array lies in memory."""

    __slots__ = ()

    _dtype: Any
    _shape: Any
    _strides: Any
    _nbytes: Any

    @classmethod
    def _from_layout_(cls, array: Layout) -> Self:
        raise TypeError(f"an array does not tell all that a {cls.__name__} holds: use bind()")

    @classmethod
    def from_array(cls, array: ArrayLike) -> Self:
        """Describe an array as it lies in memory."""
        return cls._from_layout_(buffers.view(array, "array").described)

    def bind(self, buffer: Buffer) -> "Bound[Self]":
        """Pair this descriptor with a device array or a raw address, as one argument.

        Each call checks the pair again, so the descriptor may still change.
        """
        layout = buffers.take(buffer, self._library_.platform.name, "buffer").layout
        with self._resource_.lock:
            self._use_()
            self._require_fit_(layout, "buffer")
        return Bound(self, buffer)

    @classmethod
    def _of_(cls, value: object, name: str) -> Self:
        """Take a descriptor, a bound buffer or an array, for a call that reads no memory."""
        if isinstance(value, Bound):
            value = value.descriptor
        if isinstance(value, Descriptor):
            return instance(value, cls, name)
        return cls._shared_(buffers.view(value, name).described, name)

    @classmethod
    def _shared_(cls, layout: Layout, name: str) -> Self:
        """A descriptor that users never see, so that it can serve every array of the layout."""
        user = SCOPE.handle or -get_ident()
        try:
            descriptor: Self = _describe(cls._from_layout_, layout, user)
        except (TypeError, ValueError, OverflowError) as failure:
            raise type(failure)(f"{name}: {failure}") from None
        return descriptor

    @classmethod
    def _of_shape_(
        cls, dtype: str, shape: tuple[int, ...], strides: tuple[int, ...] | None = None
    ) -> Self:
        layout = layout_of(dtype, shape, strides)
        # The strides stay as given, also those of axes of size 1.
        return cls._shared_(layout._replace(strides=strides or layout.strides), f"shape {shape}")

    def _require_valid_(self, name: str) -> None:
        """Refuse a descriptor that the library would misread, whatever its buffer."""

    def _invalid_(self, name: str, message: str) -> ValueError:
        return ValueError(f"{name}: {message} (it is {self._describe_()})")

    def _require_fit_(self, layout: Layout | None, name: str, *, writes: bool = False) -> None:
        self._require_valid_(name)
        if writes and shapes.repeats_elements(self._shape, self._strides):
            raise ValueError(f"{name} is written, but its elements overlap: {self._describe_()}")
        if layout is None:
            return
        if not can_hold(layout.dtype, self._dtype):
            raise TypeError(f"{name} holds {layout.dtype}, but is described as {self._dtype}")
        if layout.nbytes < self._nbytes:
            raise ValueError(
                f"{name} has {layout.nbytes} bytes, but its descriptor needs {self._nbytes}"
            )
        # A contiguous array is plain memory. Any other view must be the one described.
        if not layout.contiguous and not shapes.is_walked_as(
            layout.shape, layout.strides, shapes.steps(self._shape, self._strides)
        ):
            raise ValueError(f"{name} is {layout}, but is described as {self._describe_()}")

    def _describe_(self) -> str:
        return f"{self._dtype} {self._shape} with strides {self._strides}"


@lru_cache(maxsize=1024)
def _describe(make: Callable[[Layout], Any], layout: Layout, user: int) -> Any:
    return make(layout)


class Bound(Generic[ArrayDescriptorT]):
    """A descriptor and the buffer that it describes."""

    __slots__ = ("buffer", "descriptor")

    def __init__(self, descriptor: ArrayDescriptorT, buffer: Buffer) -> None:
        self.descriptor = descriptor
        self.buffer = buffer

    def __repr__(self) -> str:
        return f"<{self.descriptor!r} bound to a {type(self.buffer).__name__}>"


Operand: TypeAlias = ArrayLike | Bound[ArrayDescriptorT]
Described: TypeAlias = ArrayLike | Bound[ArrayDescriptorT] | ArrayDescriptorT
