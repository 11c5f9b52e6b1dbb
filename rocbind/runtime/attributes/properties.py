"""The properties through which attributes are read and set."""

import os
from collections.abc import Callable
from ctypes import sizeof
from typing import TYPE_CHECKING, Any, Generic, Self, overload

from ...errors import StateError
from .. import check
from ..arrays import NULL, View
from ..enums import Enum
from ..lifetime import Descriptor
from .families import Family
from .kinds import DevicePointer, Kind, Value
from .quick import Setter, quick_setter

UNKNOWN: Any = object()
_installed: "list[Attribute[Any]]" = []


def _forget_setters() -> None:
    """Quick setters hold a library's lock, which a forked child replaces."""
    while _installed:
        attribute = _installed.pop()
        attribute._install(attribute._first_setter)


os.register_at_fork(after_in_child=_forget_setters)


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
        guards_kept: bool = False,
    ) -> None:
        """`guard` names a method that checks each value; with `guards_kept`, it can only refuse
        one while the object keeps something alive."""
        self.family, self.key, self.kind, self.summary = family, key, kind, summary
        self.read_only = read_only or family.set is None
        self._guard_name, self._guards_kept = guard, guards_kept
        family.members[key] = self

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self._may_be_quick = getattr(owner, "_starts_ready", False) and type(self.family) is Family
        self.guard: Callable[[Descriptor, Any], None] | None = vars(owner).get(self._guard_name)
        self._first_setter = self._set_first
        self._install(self._first_setter)

    def _install(self, setter: Setter) -> None:
        super().__init__(self._get, setter)
        self.__doc__ = self.summary

    def _set_first(self, owner: Descriptor, value: Value) -> None:
        """Once the loaded release has accepted the attribute, a quicker setter can take over."""
        self.set(owner, value)
        self._install(self._setter())
        _installed.append(self)

    def _setter(self) -> Setter:
        function, shortcut = self.family.set, self.kind.shortcut(self.name)
        guarded = self.guard is not None and not self._guards_kept
        if shortcut is None or function is None or guarded or not self._may_be_quick:
            return self.set
        number, size = self.key._to_c(), sizeof(self.kind.ctype)
        return quick_setter(function, number, size, shortcut, self.set, self._guards_kept)

    def stored(self, owner: Descriptor) -> Any:
        """The value as C holds it."""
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

    def set(self, owner: Descriptor, value: Value) -> None:
        if self.read_only:
            raise AttributeError(f"{self.name} is read-only")
        with owner._library.lock:
            owner._use()
            check.enum(self.key, self.family.keys, self.name)
            stored, kept = self.kind.encode(value, self.name, owner)
            if self.guard is not None:
                pointer = isinstance(self.kind, DevicePointer)
                checked = kept or NULL if pointer else self.kind.decode(stored, self.name, owner)
                self.guard(owner, checked)
            self._write(owner, stored)
            owner._changed()
            owner._resource.keep(self.name, kept)

    def _write(self, owner: Descriptor, stored: Any) -> None:
        self.family.write(owner._use(), self.key, self.kind, stored)

    if TYPE_CHECKING:

        @overload
        def __get__(self, owner: None, cls: type | None = None, /) -> Self: ...
        @overload
        def __get__(self, owner: Descriptor, cls: type | None = None, /) -> Value: ...
        def __get__(self, owner: Any, cls: type | None = None, /) -> Any: ...
        def __set__(self, owner: Descriptor, value: Value, /) -> None: ...


class Unreadable(Attribute[Value]):
    """An attribute that C takes but does not give back. It reads as what was last set."""

    def __init__(
        self,
        family: Family,
        key: Enum,
        kind: Kind[Value],
        summary: str,
        *,
        initial: Value = UNKNOWN,
        guard: str = "",
    ) -> None:
        super().__init__(family, key, kind, summary, guard=guard)
        self.initial = initial

    def _setter(self) -> Setter:
        return self.set

    def stored(self, owner: Descriptor) -> Any:
        with owner._library.lock:
            owner._use()
            check.enum(self.key, self.family.keys, self.name)
            resource = owner._resource
            if self._note in resource.notes:
                return resource.notes[self._note]
            # Only a resource that we created has a destroy function.
            if self.initial is UNKNOWN or resource._destroy == [None]:
                raise StateError(
                    f"{self.name} is not known: {owner._library.title} cannot be asked for it, "
                    "and it has not been set through this object"
                )
            return self.kind.encode(self.initial, self.name, owner)[0]

    def _write(self, owner: Descriptor, stored: Any) -> None:
        super()._write(owner, stored)
        rounded = stored if self.kind.many else self.kind.ctype(stored).value
        owner._resource.notes[self._note] = rounded

    @property
    def _note(self) -> str:
        return f"attribute {self.name}"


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
