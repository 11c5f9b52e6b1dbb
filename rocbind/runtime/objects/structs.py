"""C structs that the caller owns, such as an algorithm: plain values with no destructor."""

import ctypes
from typing import Any, ClassVar, Self

from .descriptors import Descriptor


class ValueDescriptor(Descriptor):
    """The base of generated classes that hold a struct. They can be copied and compared."""

    __slots__ = ()

    _struct_: ClassVar[type[ctypes.Structure]]

    def _hold_(self, struct: Any) -> Self:
        """Take a copy of a struct, which may lie inside an array of results."""
        copy = self._struct_.from_buffer_copy(struct)
        resource = self._new_resource_(ctypes.addressof(copy), None)
        resource.state = copy
        self._resource_, self._owned_ = resource, True
        return self

    @classmethod
    def _of_(cls, struct: Any) -> Self:
        return cls.__new__(cls)._hold_(struct)

    def _bytes_(self) -> bytes:
        with self._resource_.lock:
            return ctypes.string_at(self._use_(), ctypes.sizeof(self._struct_))

    def __copy__(self) -> Self:
        with self._resource_.lock:
            twin = self._of_(self._bytes_())
            twin._resource_.notes = dict(self._resource_.notes)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ValueDescriptor) or other._root_() is not self._root_():
            return NotImplemented
        are_open = not (self.closed or other.closed)
        return self is other or (are_open and self._bytes_() == other._bytes_())
