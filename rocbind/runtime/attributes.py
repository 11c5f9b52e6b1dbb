"""Attributes: values that a C object holds under an enumerator, offered as properties."""

import ctypes
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

from ..errors import Error
from . import buffers, check
from .arrays import NULL, Buffer, View
from .enums import Enum, Flags
from .library import Function
from .lifetime import Descriptor

Value = TypeVar("Value")
MemberT = TypeVar("MemberT", bound=Enum)
FlagsT = TypeVar("FlagsT", bound=Flags)
DescriptorT = TypeVar("DescriptorT", bound=Descriptor)


class Kind(Generic[Value]):
    """How an attribute's value is checked, and stored in C."""

    ctype: Any = c_void_p
    many = False

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        """The value for C, and what must stay alive while C holds it."""
        raise NotImplementedError

    def decode(self, stored: Any, name: str, owner: Descriptor) -> Value:
        raise NotImplementedError


class Integer(Kind[int]):
    def __init__(self, ctype: Any, minimum: int | None = None, maximum: int | None = None) -> None:
        self.ctype, self.minimum, self.maximum = ctype, minimum, maximum

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        return check.integer(value, self.ctype, name, self.minimum, self.maximum), None

    def decode(self, stored: int, name: str, owner: Descriptor) -> int:
        return stored


class Real(Kind[float]):
    def __init__(
        self, ctype: Any, minimum: float | None = None, maximum: float | None = None
    ) -> None:
        self.ctype, self.minimum, self.maximum = ctype, minimum, maximum

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        return check.real(value, self.ctype, name, self.minimum, self.maximum), None

    def decode(self, stored: float, name: str, owner: Descriptor) -> float:
        return stored


class Boolean(Kind[bool]):
    def __init__(self, ctype: Any) -> None:
        self.ctype = ctype

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        return check.boolean(value, name), None

    def decode(self, stored: int, name: str, owner: Descriptor) -> bool:
        return bool(stored)


class Member(Kind[MemberT]):
    def __init__(self, ctype: Any, enum: type[MemberT]) -> None:
        self.ctype, self.enum = ctype, enum

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        return check.enum(value, self.enum, name)._to_c(), None

    def decode(self, stored: int, name: str, owner: Descriptor) -> MemberT:
        return self.enum._from_c(stored)


class Mask(Kind[FlagsT]):
    def __init__(self, ctype: Any, flags: type[FlagsT]) -> None:
        self.ctype, self.flags = ctype, flags

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        return int(check.flags(value, self.flags, self.ctype, name)), None

    def decode(self, stored: int, name: str, owner: Descriptor) -> FlagsT:
        return self.flags(stored)


class Nullable(Kind[Value | None]):
    """A value for which one stored number means None."""

    def __init__(self, kind: Kind[Value], none: int) -> None:
        self.ctype, self.kind, self.none = kind.ctype, kind, none

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        return (self.none, None) if value is None else self.kind.encode(value, name, owner)

    def decode(self, stored: Any, name: str, owner: Descriptor) -> Value | None:
        return None if stored == self.none else self.kind.decode(stored, name, owner)


class DevicePointer(Kind[Buffer | None]):
    """Reads back as the array that was set, or as an address if other code set it."""

    def __init__(self, *, writes: bool = False, dtype: str = "", nbytes: int = 0) -> None:
        self.writes, self.dtype, self.nbytes = writes, dtype, nbytes

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        if value is None:
            return None, None
        view = buffers.take(value, owner._library.platform, name, writes=self.writes)
        if view.layout is not None and not view.layout.dense:
            raise ValueError(f"{name} must have no gaps, but is {view.layout}")
        if not view.holds(self.nbytes, self.dtype):
            needed = f"{self.nbytes} bytes of {self.dtype or 'any type'}"
            raise ValueError(f"{name} must have at least {needed}, but is {view.layout}")
        return view.address, view

    def decode(self, stored: int | None, name: str, owner: Descriptor) -> Any:
        kept = owner._resource.kept.get(name)
        return kept.source if kept is not None and kept.address == stored else stored


class Reference(Kind[DescriptorT | None]):
    """Another object. Reading it gives a borrowed wrapper."""

    def __init__(self, cls: type[DescriptorT]) -> None:
        self.cls = cls

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        if value is None:
            return None, None
        descriptor = check.instance(value, self.cls, name)
        return descriptor._use().value, descriptor._resource

    def decode(self, stored: int | None, name: str, owner: Descriptor) -> DescriptorT | None:
        return self.cls._lent(stored, owner)


class Many(Kind[tuple[Value, ...]]):
    many = True

    def __init__(self, kind: Kind[Value]) -> None:
        self.ctype, self.kind = kind.ctype, kind

    def encode(self, value: Any, name: str, owner: Descriptor) -> tuple[Any, object]:
        items = check.sequence(value, name, lambda each, at: self.kind.encode(each, at, owner))
        kept = tuple(kept for _, kept in items if kept is not None)
        return [stored for stored, _ in items], kept or None

    def decode(self, stored: list[Any], name: str, owner: Descriptor) -> tuple[Value, ...]:
        return tuple(self.kind.decode(each, name, owner) for each in stored)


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


class Attribute(property, Generic[Value]):
    """A typed property that gets and sets one attribute."""

    def __init__(
        self,
        family: Family,
        key: Enum,
        kind: Kind[Value],
        summary: str,
        *,
        read_only: bool = False,
        guard: str = "",
    ) -> None:
        self.family, self.key, self.kind, self.guard = family, key, kind, guard
        self.read_only = read_only or family.set is None
        super().__init__(self._get, self._set)
        self.__doc__ = summary
        family.members[key] = self

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def stored(self, owner: Descriptor) -> Any:
        with owner._library.lock:
            resource = owner._resource
            if self not in resource.cache:
                pointer = owner._use()
                check.enum(self.key, self.family.keys, self.name)
                stored = self.family.read(pointer, self.key, self.kind)
                if not resource.cached:
                    return stored
                resource.cache[self] = stored
            return resource.cache[self]

    def _get(self, owner: Descriptor) -> Value:
        with owner._library.lock:
            return self.kind.decode(self.stored(owner), self.name, owner)

    def _set(self, owner: Descriptor, value: Value) -> None:
        if self.read_only:
            raise AttributeError(f"{self.name} is read-only")
        with owner._library.lock:
            owner._use()
            check.enum(self.key, self.family.keys, self.name)
            stored, kept = self.kind.encode(value, self.name, owner)
            if self.guard:
                pointer = isinstance(self.kind, DevicePointer)
                checked = kept or NULL if pointer else self.kind.decode(stored, self.name, owner)
                getattr(owner, self.guard)(checked)
            self.family.write(owner._use(), self.key, self.kind, stored)
            owner._changed()
            owner._resource.keep(self.name, kept)

    if TYPE_CHECKING:

        @overload
        def __get__(self, owner: None, cls: type | None = None, /) -> Self: ...
        @overload
        def __get__(self, owner: Descriptor, cls: type | None = None, /) -> Value: ...
        def __get__(self, owner: Any, cls: type | None = None, /) -> Any: ...
        def __set__(self, owner: Descriptor, value: Value, /) -> None: ...


def find(key: object, *families: Family) -> Attribute[Any]:
    """The attribute that an enumerator names. A plain integer is taken from the first family."""
    family = next((each for each in families if type(key) is each.keys), families[0])
    member = check.enum(key, family.keys, "attribute")
    if member not in family.members:
        raise ValueError(f"attribute: {member.name} is not wrapped")
    return family.members[member]


def buffer_of(owner: Descriptor, name: str) -> View:
    """The buffer that a pointer attribute holds, for the checks of a call."""
    address = getattr(type(owner), name).stored(owner)
    kept: View | None = owner._resource.kept.get(name)
    if kept is not None and kept.address == address:
        return kept
    return View(address, address) if address else NULL
