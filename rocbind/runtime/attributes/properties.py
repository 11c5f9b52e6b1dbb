"""The properties through which attributes are read and set."""

import os
from ctypes import sizeof
from typing import TYPE_CHECKING, Any, Generic, Self, overload

from ...errors import StateError
from .. import check
from ..arrays import View
from ..enums import Enum
from ..lifetime import Descriptor
from .families import Family
from .kinds import Kind, Value
from .pointers import kept_view, variant_name
from .quick import Setter, quick_setter

UNKNOWN: Any = object()
_in_use: "list[Attribute[Any]]" = []


def _forget_setters() -> None:
    """Quick setters hold a library's lock, which a forked child replaces."""
    while _in_use:
        _in_use.pop()._forget_setter()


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
        tag: Enum | None = None,
        variant: Enum | None = None,
        guard: str = "",
        guards_kept: bool = False,
        remember: str = "",
    ) -> None:
        """`guard` and `remember` name methods. The first checks each value, and with `guards_kept`
        can only refuse one while the object keeps something. The second is shown each object
        that has been set or read."""
        self.family, self.key, self.kind, self.summary = family, key, kind, summary
        self.read_only = read_only or family.set is None
        self.tag, self.variant = tag, variant
        self._guard, self._guards_kept, self._remember = guard, guards_kept, remember
        self._chosen_setter: Setter | None = None
        self._first_setter = self._set_first
        family.members[key] = self
        self._install(self._first_setter)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def _install(self, setter: Setter) -> None:
        super().__init__(self._get, setter)
        self.__doc__ = self.summary

    def _set_first(self, owner: Descriptor, value: Value) -> None:
        """Once the loaded release has accepted the attribute, a quicker setter can take over."""
        if self._chosen_setter is not None:  # something has wrapped this function
            self._chosen_setter(owner, value)
            return
        self.set(owner, value)
        self._chosen_setter = self._choose_setter(owner)
        _in_use.append(self)
        if self.fset is self._first_setter:
            self._install(self._chosen_setter)

    def _choose_setter(self, owner: Descriptor) -> Setter:
        family, shortcut = self.family, self.kind.shortcut(self.name)
        has_stages = family.staged or not owner._starts_ready
        is_guarded = self.variant is not None or (self._guard and not self._guards_kept)
        if type(family) is not Family or not family.set or not shortcut or has_stages or is_guarded:
            return self.set
        number, size = self.key._to_c(), sizeof(self.kind.ctype)
        return quick_setter(family.set, number, size, shortcut, self.set, self._guards_kept)

    def _forget_setter(self) -> None:
        if self.fset is self._chosen_setter:
            self._install(self._first_setter)
        self._chosen_setter = None

    def _require_access(self, owner: Any, *, setting: bool) -> None:
        owner._use()
        check.enum(self.key, self.family.keys, self.name)
        # An object that other code made is of no known variant, so the library must judge.
        if self.variant is not None and owner._variant not in (None, self.variant):
            raise AttributeError(
                f"{self.name} belongs to type {self.variant.name}, not {variant_name(owner)}"
            )
        if self.family.staged and owner._sealed == setting:
            rule = "set only before" if setting else "read only after"
            raise StateError(f"{self.name} can be {rule} the {type(owner).__name__} is finalized")

    def stored(self, owner: Descriptor) -> Any:
        """The value as C holds it."""
        with owner._library.lock:
            resource = owner._resource
            if self not in resource.cache:
                self._require_access(owner, setting=False)
                stored = self.family.read(owner._use(), self.key, self.kind)
                if not resource.cached:
                    return stored
                resource.cache[self] = stored
            return resource.cache[self]

    def _get(self, owner: Descriptor) -> Value:
        with owner._library.lock:
            value = self.kind.decode(self.stored(owner), self.name, owner)
            self._show(owner, value)
            return value

    def set(self, owner: Descriptor, value: Value) -> None:
        if self.read_only:
            raise AttributeError(f"{self.name} is read-only")
        with owner._library.lock:
            self._require_access(owner, setting=True)
            stored, kept = self.kind.encode(value, self.name, owner)
            seen = None
            if self._guard or self._remember:
                seen = self.kind.seen(stored, kept, self.name, owner)
            if self._guard:
                getattr(owner, self._guard)(seen)
            self._write(owner, stored)
            owner._changed()
            owner._resource.keep(self.name, kept)
            self._show(owner, seen)

    def _write(self, owner: Descriptor, stored: Any) -> None:
        self.family.write(owner._use(), self.key, self.kind, stored)

    def _show(self, owner: Descriptor, value: Any) -> None:
        if self._remember and value is not None:
            for each in value if self.kind.many else (value,):
                getattr(owner, self._remember)(each)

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
        **options: Any,
    ) -> None:
        super().__init__(family, key, kind, summary, **options)
        self.initial = initial

    def _choose_setter(self, owner: Descriptor) -> Setter:
        return self.set

    def stored(self, owner: Descriptor) -> Any:
        with owner._library.lock:
            self._require_access(owner, setting=False)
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
    return kept_view(owner, name, getattr(type(owner), name).stored(owner))


def buffers_of(owner: Descriptor, name: str) -> tuple[View, ...]:
    addresses = getattr(type(owner), name).stored(owner)
    return tuple(kept_view(owner, name, each) for each in addresses)
