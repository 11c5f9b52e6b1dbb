"""The shapes of get and set functions behind which libraries keep attributes."""

import ctypes
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

from ...errors import Error
from ..enums import Enum
from ..library import Function
from .kinds import Kind

if TYPE_CHECKING:
    from .properties import Attribute


class Family:
    """Attributes behind `get(object, key, buffer, size, &written)` and `set(..., buffer, size)`."""

    def __init__(self, keys: type[Enum], get: Function, set: Function | None = None) -> None:
        self.keys, self.get, self.set = keys, get, set
        self.members: dict[int, Attribute[Any]] = {}

    def read(self, pointer: c_void_p, key: Enum, kind: Kind[Any]) -> Any:
        written = c_size_t()
        if kind.many:
            self.get.check(pointer, key._to_c(), None, 0, byref(written))
            if not written.value:
                return []
            storage = (kind.ctype * (written.value // ctypes.sizeof(kind.ctype)))()
        else:
            storage = kind.ctype()
        size = ctypes.sizeof(storage)
        self.get.check(pointer, key._to_c(), byref(storage), size, byref(written))
        if written.value != size:
            raise Error(
                f"{self.get.__name__} wrote {written.value} bytes of {key.name}, not {size}"
            )
        return list(storage) if kind.many else storage.value

    def write(self, pointer: c_void_p, key: Enum, kind: Kind[Any], stored: Any) -> None:
        assert self.set is not None
        storage = (kind.ctype * len(stored))(*stored) if kind.many else kind.ctype(stored)
        self.set.check(pointer, key._to_c(), byref(storage), ctypes.sizeof(storage))


class DirectFamily(Family):
    """Attributes behind `get(object, key, &value)` and `set(object, key, value)`."""

    def read(self, pointer: c_void_p, key: Enum, kind: Kind[Any]) -> Any:
        storage = self.get.argtypes[-1]._type_()
        self.get.check(pointer, key._to_c(), byref(storage))
        return storage.value

    def write(self, pointer: c_void_p, key: Enum, kind: Kind[Any], stored: Any) -> None:
        assert self.set is not None
        self.set.check(pointer, key._to_c(), stored)
