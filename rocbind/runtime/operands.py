"""Descriptors of arrays, and a descriptor with its buffer as one argument."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, Self, TypeAlias, TypeVar

from . import arrays, buffers, check, shapes
from .arrays import ArrayLike, Buffer, Layout, View
from .dtypes import can_hold
from .lifetime import Descriptor

ArrayDescriptorT = TypeVar("ArrayDescriptorT", bound="ArrayDescriptor")


class ArrayDescriptor(Descriptor):
    """The base of generated classes that say how an array lies in memory."""

    __slots__ = ()

    _dtype: Any
    _shape: Any
    _strides: Any
    _nbytes: Any

    @classmethod
    def _from_layout(cls, array: Layout) -> Self:
        raise TypeError(f"an array does not tell all that a {cls.__name__} holds: use bind()")

    @classmethod
    def from_array(cls, array: ArrayLike) -> Self:
        """Describe an array as it lies in memory."""
        return cls._from_layout(arrays.view(array, "array").described)

    def bind(self, buffer: Buffer) -> "Bound[Self]":
        """Pair this descriptor with a device array or a raw address, as one argument.

        Each call checks the pair again, so the descriptor may still change.
        """
        with self._library.lock:
            self._use()
            self._require_fit(buffers.take(buffer, self._library.platform, "buffer"), "buffer")
        return Bound(self, buffer)

    @classmethod
    def _of(cls, value: object, name: str) -> Self:
        """Take a descriptor, a bound buffer or an array, for a call that reads no memory."""
        if isinstance(value, Bound):
            value = value.descriptor
        if isinstance(value, Descriptor):
            return check.instance(value, cls, name)
        return cls._shared(arrays.view(value, name).described, name)

    @classmethod
    def _shared(cls, layout: Layout, name: str) -> Self:
        """A descriptor that users never see, so that it can serve every array of the layout."""
        try:
            descriptor: Self = _describe(cls._from_layout, layout)
        except (TypeError, ValueError, OverflowError) as failure:
            raise type(failure)(f"{name}: {failure}") from None
        return descriptor

    @classmethod
    def _of_shape(
        cls, dtype: str, shape: tuple[int, ...], strides: tuple[int, ...] | None = None
    ) -> Self:
        layout = arrays.layout_of(dtype, shape, strides)
        # The strides stay as given, also those of axes of size 1.
        return cls._shared(layout._replace(strides=strides or layout.strides), f"shape {shape}")

    def _require_valid(self, name: str) -> None:
        """Refuse a descriptor that the library would misread, whatever its buffer."""

    def _invalid(self, name: str, message: str) -> ValueError:
        return ValueError(f"{name}: {message} (it is {self._describe()})")

    def _require_fit(self, view: View, name: str, *, writes: bool = False) -> None:
        self._require_valid(name)
        layout = view.layout
        if writes and shapes.repeats_elements(self._shape, self._strides):
            raise ValueError(f"{name} is written, but its elements overlap: {self._describe()}")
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
            raise ValueError(f"{name} is {layout}, but is described as {self._describe()}")

    def _describe(self) -> str:
        return f"{self._dtype} {self._shape} with strides {self._strides}"


@lru_cache(maxsize=1024)
def _describe(make: Callable[[Layout], Any], layout: Layout) -> Any:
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
