"""C structs that the caller owns, such as an algorithm: plain values with no destructor."""

import ctypes
from typing import Any, ClassVar, Self

from .lifetime import Descriptor, Resource


class ValueDescriptor(Descriptor):
    """The base of generated classes that hold a struct. They can be copied and compared."""

    __slots__ = ()

    _struct: ClassVar[type[ctypes.Structure]]

    def _hold(self, struct: Any) -> Self:
        """Take a copy of a struct, which may lie inside an array of results."""
        copy = self._struct.from_buffer_copy(struct)
        self._resource = Resource(ctypes.addressof(copy), None, ready=True)
        self._resource.notes["struct"] = copy
        self._owned = True
        return self

    @classmethod
    def _of(cls, struct: Any) -> Self:
        return cls.__new__(cls)._hold(struct)

    def _bytes(self) -> bytes:
        with self._library.lock:
            return ctypes.string_at(self._use(), ctypes.sizeof(self._struct))

    def __copy__(self) -> Self:
        with self._library.lock:
            twin = self._of(self._bytes())
            twin._resource.notes = self._resource.notes | twin._resource.notes
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ValueDescriptor) or other._root() is not self._root():
            return NotImplemented
        return self is other or not (self.closed or other.closed or self._bytes() != other._bytes())
