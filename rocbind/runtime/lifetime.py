"""Ownership of C objects: each is destroyed once, and never while C can still reach it."""

import os
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from ctypes import c_void_p
from functools import wraps
from typing import Any, ClassVar, NoReturn, Self, TypeVar
from weakref import WeakValueDictionary

from ..errors import Error, StateError
from .library import Function, Library

Value = TypeVar("Value")
DescriptorT = TypeVar("DescriptorT", bound="Descriptor")


class Resource:
    """One C object, shared by the wrapper that owns it and any that borrow it."""

    __slots__ = (
        "__weakref__",
        "_abandoned",
        "_destroy",
        "_holders",
        "_process",
        "cache",
        "cached",
        "kept",
        "notes",
        "pointer",
        "ready",
    )

    def __init__(self, address: int | None, destroy: Function | None, *, ready: bool) -> None:
        self.pointer = c_void_p(address) if address else None
        self.ready = ready
        self.kept: dict[Hashable, Any] = {}  # what C points to, by slot
        self.notes: dict[str, Any] = {}  # what C cannot be asked for
        # What was read from C since the last change. Each change replaces it, so its identity
        # also tells whether there has been one.
        self.cache: dict[Hashable, Any] = {}
        self.cached = True
        self._abandoned = False
        # Collection takes no lock, so these two change only through single, atomic operations.
        self._destroy = [destroy]
        self._holders: set[tuple[int, Hashable]] = set()
        self._process = os.getpid()

    def keep(self, slot: Hashable, value: object) -> None:
        """Keep `value` alive, in place of what the slot held, until this object is destroyed."""
        previous = self.kept.get(slot)
        if value is previous:
            return
        if value is None:
            del self.kept[slot]
        else:
            self.kept[slot] = value
        resources = _resources_in(value)
        for resource in resources:
            resource._holders.add((id(self), slot))
        for resource in _resources_in(previous):
            if resource not in resources:
                resource._holders.discard((id(self), slot))
                with suppress(Error):  # its own close() has long returned
                    resource._destroy_if_free()

    def abandon(self) -> None:
        """Destroy the object: now, or once no other object points to it."""
        self._abandoned = True
        self._destroy_if_free()

    def _destroy_if_free(self) -> None:
        if not self._abandoned or self._holders:
            return
        try:
            destroy = self._destroy.pop()
        except IndexError:
            return
        pointer, self.pointer, self.cache = self.pointer, None, {}
        if self._process != os.getpid():  # a forked child: the object is its parent's
            return
        try:
            if destroy is not None:
                destroy.release(pointer)
        finally:
            for slot in list(self.kept):
                self.keep(slot, None)
            self.notes = {}

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit the library may be half shut down, and the system frees everything anyway.
        if not is_finalizing():
            with suppress(Exception):
                self.abandon()


def _null_result(function: Function) -> Error:
    return Error(f"{function.__name__} reported success but gave a null pointer")


def _resources_in(value: object) -> list[Resource]:
    values = value if type(value) is tuple else (value,)
    return [each for each in values if isinstance(each, Resource)]


CLOSED = Resource(None, None, ready=False)
_exposed: "WeakValueDictionary[tuple[type, int], Resource]" = WeakValueDictionary()


class Descriptor:
    """The base of every generated class."""

    __slots__ = ("__weakref__", "_owned", "_resource")

    _library: ClassVar[Library]
    _destroy: ClassVar[Function | None] = None
    _starts_ready: ClassVar[bool] = True

    _written: Any = ()  # a fact: the kept buffers, by slot, that a launch writes

    _resource: Resource
    _owned: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._resource, self._owned = CLOSED, False
        return self

    def _adopt(self, address: int | None, function: Function, *, ready: bool = False) -> Self:
        """Own the object that `function` has just created."""
        if not address:
            raise _null_result(function)
        self._resource = Resource(address, self._destroy, ready=ready or self._starts_ready)
        self._owned = True
        return self

    @classmethod
    def _borrow(cls, resource: Resource) -> Self:
        self = cls.__new__(cls)
        self._resource = resource
        return self

    @classmethod
    def _lent(cls, address: int | None, lender: "Descriptor") -> Self | None:
        """The object at an address that `lender` gave out; None for null."""
        if not address:
            return None
        for kept in lender._resource.kept.values():
            for resource in _resources_in(kept):
                if resource.pointer is not None and resource.pointer.value == address:
                    return cls._borrow(resource)
        resource = Resource(address, None, ready=True)
        resource.keep("lender", lender._resource)
        resource.notes = lender._resource.notes.setdefault(f"of {address}", {})
        return cls._borrow(resource)

    @classmethod
    def _child(cls, address: int | None, parent: "Descriptor", function: Function) -> Self:
        """A new object that `parent` owns, and that keeps its parent alive."""
        child = cls._lent(address, parent)
        if child is None:
            raise _null_result(function)
        return child

    @classmethod
    def _owning(cls, address: int | None, function: Function) -> Self:
        return cls.__new__(cls)._adopt(address, function, ready=True)

    @classmethod
    def from_raw(cls, address: int) -> Self:
        """Borrow the object at `address`. It is never destroyed through the result."""
        from .check import address as check_address

        address = check_address(address, "address")
        if not address:
            raise ValueError("address must not be null")
        resource = _exposed.get((cls._root(), address))
        if resource is None or resource.pointer is None:
            resource = Resource(address, None, ready=True)
            resource.cached = False
        return cls._borrow(resource)

    def as_raw(self) -> int:
        """The object's address, for other bindings. It is valid until the object is closed."""
        with self._library.lock:
            address = self._use(ready=False).value or 0
            resource = self._resource
            # Other code may now change the object behind our back.
            resource.cached, resource.cache = False, {}
            _exposed[self._root(), address] = resource
            return address

    @classmethod
    def _root(cls) -> type:
        return next(each for each in cls.__mro__ if "_library" in vars(each))

    def close(self) -> None:
        """Destroy the object, as soon as no other object needs it. Closing twice is harmless."""
        with self._library.lock:
            resource, self._resource = self._resource, CLOSED
            owned, self._owned = self._owned, False
            resource.cache = {}
            if owned:
                resource.abandon()

    @property
    def closed(self) -> bool:
        return self._resource.pointer is None

    def __enter__(self) -> Self:
        self._use(ready=False)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def __repr__(self) -> str:
        pointer = self._resource.pointer
        state = "closed" if pointer is None else f"at {pointer.value:#x}"
        unset = ", unset" if pointer is not None and not self._resource.ready else ""
        return f"<{type(self).__name__} {state}{unset}>"

    def _describe(self) -> str:
        """What an error message says of the object, if anything."""
        return ""

    @property
    def _as_parameter_(self) -> c_void_p:
        return self._resource.pointer or self._use(ready=False)

    def _use(self, name: str = "", *, ready: bool = True) -> c_void_p:
        """Refuse an object that is closed or, unless `ready` is false, has not been set."""
        resource = self._resource
        if resource.pointer is None or (ready and not resource.ready):
            state = "is closed" if resource.pointer is None else "has not been set"
            raise StateError(f"{name + ': ' if name else ''}this {type(self).__name__} {state}")
        return resource.pointer

    def _use_as(self, cls: type["Descriptor"], *, ready: bool = True) -> None:
        """Begin a method of `cls`."""
        if not isinstance(self, cls):
            raise TypeError(f"self must be a {cls.__name__}, not {type(self).__name__}")
        self._use(ready=ready)

    def _changed(self) -> None:
        """Record that C has set or changed the object."""
        self._resource.cache = {}
        self._resource.ready = True

    def _keep(self, slot: Hashable, value: object) -> None:
        """Keep alive what C now points to: an object, a buffer, a callback or a stream."""
        self._resource.keep(slot, value._resource if isinstance(value, Descriptor) else value)
        self._resource.cache = {}

    def _remember(self, **notes: object) -> None:
        if not notes.items() <= self._resource.notes.items():  # or prepared calls check again
            self._resource.notes.update(notes)
            self._resource.cache = {}

    def _expect(self, name: str, **expected: object) -> None:
        """Refuse this object as the argument `name`, unless its facts have these values."""
        for key, value in expected.items():
            actual, what = getattr(self, f"_{key}"), key.replace("_", " ")
            if actual != value:
                if value is True:
                    raise ValueError(f"{name} must be {what}; it is {self._describe() or 'not'}")
                raise ValueError(f"{name} must have {what} {value}, not {actual}")


def fact(read: Callable[[DescriptorT], Value]) -> Any:
    """A property that is derived from the C object, and remembered until that changes."""

    @wraps(read)
    def remembered(self: DescriptorT) -> Any:
        resource = self._resource
        cache = resource.cache
        if read in cache:
            return cache[read]
        value = read(self)
        if resource.cached:
            cache[read] = value
        return value

    return property(remembered)
