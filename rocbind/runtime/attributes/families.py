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

    def __init__(
        self, keys: type[Enum], get: Function, set: Function | None = None, *, staged: bool = False
    ) -> None:
        """If `staged`, they are set only until their object is sealed, and read only after."""
        self.keys, self.get, self.set, self.staged = keys, get, set, staged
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


class TaggedFamily(Family):
    """Attributes behind `get(object, key, tag, capacity, &count, items)` and
    `set(object, key, tag, count, items)`, where the tag names the type of the items."""

    def read(self, pointer: c_void_p, key: Enum, kind: Kind[Any]) -> Any:
        # There is no size query, but the count is the full one whatever the capacity.
        count, items = self._read(pointer, key, kind, 1)
        if kind.many and count > 1:
            count, items = self._read(pointer, key, kind, count)
        if count != len(items) and not (kind.many and count == 0):
            raise Error(f"{self.get.__name__} gave {count} items of {key.name}, not {len(items)}")
        return items[:count] if kind.many else items[0]

    def _read(self, pointer: c_void_p, key: Enum, kind: Kind[Any], room: int) -> tuple[int, Any]:
        count, items = self.get.argtypes[4]._type_(), (kind.ctype * room)()
        self.get.check(pointer, key._to_c(), self._tag(key), room, byref(count), items)
        return count.value, items

    def write(self, pointer: c_void_p, key: Enum, kind: Kind[Any], stored: Any) -> None:
        assert self.set is not None
        values = stored if kind.many else [stored]
        items = (kind.ctype * len(values))(*values)
        self.set.check(pointer, key._to_c(), self._tag(key), len(items), items)

    def _tag(self, key: Enum) -> int:
        tag = self.members[key].tag
        assert tag is not None
        return tag._to_c()
