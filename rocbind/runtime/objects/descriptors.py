"""The base of every generated class.

The runtime's members are named `_like_this_`, and a spec's facts `_like_this`, so they never meet.
"""

from collections.abc import Callable, Hashable, Mapping
from ctypes import c_void_p
from functools import wraps
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, Self, TypeVar
from weakref import WeakValueDictionary

from ...errors import Error, StateError
from ..native.library import Function, Library
from ..native.postponed import POSTPONED, raise_postponed, raises_postponed
from ..values import check
from ..values.enums import Enum
from .resources import CLOSED, LENDER, Destroy, Resource, locked, resources_in

DescriptorT = TypeVar("DescriptorT", bound="Descriptor")

_exposed: "WeakValueDictionary[tuple[type, int], Resource]" = WeakValueDictionary()


class Descriptor:
    __slots__ = ("__weakref__", "_owned_", "_resource_")

    _library_: ClassVar[Library]
    _destroy_: ClassVar[Any] = None  # a `Destroy`, if C has one
    _starts_ready_: ClassVar[bool] = True
    _written: Any = ()  # a fact: the kept buffers, by slot, that a launch writes
    # ctypes would turn an interrupt in a Python getter into its own error.
    _as_parameter_ = property(attrgetter("_resource_.pointer"))
    _serial_ = property(attrgetter("_resource_.serial"))

    _resource_: Resource
    _owned_: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._resource_, self._owned_ = CLOSED, False
        return self

    @classmethod
    def _new_resource_(cls, address: int, destroy: Destroy | None) -> Resource:
        library = cls._library_
        shared = (0, library.lock) if library.threads == "one_call" else None
        return Resource(address, destroy, shared)

    def _adopt_(self, address: int | None, function: Function, *, ready: bool = False) -> Self:
        """Own the object that `function` has just created."""
        resource = self._new_resource_(_not_null(address, function), type(self)._destroy_)
        resource.ready = ready or self._starts_ready_
        self._resource_, self._owned_ = resource, True
        return self

    @classmethod
    def _borrow_(cls, resource: Resource) -> Self:
        self = cls.__new__(cls)
        self._resource_ = resource
        return self

    @classmethod
    def _lent_(cls, address: int | None, lender: "Descriptor") -> Self | None:
        """The object at an address that `lender` gave out; None for null."""
        if not address:
            return None
        owner = lender._resource_
        for kept in list(owner.kept.values()):
            for resource in resources_in(kept):
                if resource.pointer is not None and resource.pointer.value == address:
                    return cls._borrow_(resource)
        resource = Resource(address, None, (owner.rank, owner.lock))
        resource.keep(LENDER, owner)
        resource.notes = owner.notes.setdefault(f"of {address}", {})
        resource.plans = owner.plans  # several may stand for this object, so all go by its lender
        return cls._borrow_(resource)

    @classmethod
    def _child_(cls, address: int | None, parent: "Descriptor", function: Function) -> Self:
        """A new object that `parent` owns, and that keeps its parent alive."""
        child = cls._lent_(_not_null(address, function), parent)
        assert child is not None
        return child

    @classmethod
    def _owning_(cls, address: int | None, function: Function) -> Self:
        return cls.__new__(cls)._adopt_(address, function, ready=True)

    @classmethod
    def from_raw(cls, address: int) -> Self:
        """Borrow the object at `address`. It is never destroyed through the result."""
        address = check.address(address, "address")
        if not address:
            raise ValueError("address must not be null")
        resource = _exposed.get((cls._root_(), address))
        if resource is None or resource.pointer is None:
            resource = _exposed[cls._root_(), address] = cls._new_resource_(address, None)
            resource.is_exposed = True
        return cls._borrow_(resource)

    def as_raw(self) -> int:
        """The object's address, for other bindings. It is valid until the object is closed."""
        with (resource := self._resource_).lock:
            address = self._use_(ready=False).value or 0
            if not resource.is_exposed:
                resource.outdate()
            resource.is_exposed = True
            _exposed[self._root_(), address] = resource
            return address

    @classmethod
    def _root_(cls) -> Any:
        return next(each for each in cls.__mro__ if "_library_" in vars(each))

    @raises_postponed
    def close(self) -> None:
        """Destroy the object, as soon as no other object needs it. Closing twice is harmless."""

        def let_go() -> None:
            resource, self._resource_ = self._resource_, CLOSED
            owned, self._owned_ = self._owned_, False
            resource.outdate()
            if owned:
                resource.abandon()

        try:
            locked([self._resource_], let_go)
        finally:
            if POSTPONED:
                raise_postponed()

    @property
    def closed(self) -> bool:
        return self._resource_.pointer is None

    def __enter__(self) -> Self:
        self._use_(ready=False)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def __repr__(self) -> str:
        pointer = self._resource_.pointer
        state = "closed" if pointer is None else f"at {pointer.value:#x}"
        unset = ", unset" if pointer is not None and not self._resource_.ready else ""
        return f"<{type(self).__name__} {state}{unset}>"

    def _describe_(self) -> str:
        """What an error message says of the object, if anything."""
        return ""

    def _use_(self, name: str = "", *, ready: bool = True) -> c_void_p:
        """Refuse an object that is closed or, unless `ready` is false, has not been set."""
        resource = self._resource_
        if resource.pointer is None or (ready and not resource.ready):
            state = "is closed" if resource.pointer is None else "has not been set"
            raise StateError(f"{name + ': ' if name else ''}this {type(self).__name__} {state}")
        return resource.pointer

    def _mark_set_(self) -> None:
        self._resource_.cache, self._resource_.ready = {}, True

    def _keep_(self, slot: Hashable, value: object) -> None:
        """Keep alive what C now points to: an object, a buffer or a callback."""
        self._resource_.keep(slot, value._resource_ if isinstance(value, Descriptor) else value)

    def _keep_stream_(self, slot: Hashable, stream: Any) -> None:
        self._keep_(slot, stream)

    def _remember_(self, notes: Mapping[str, object]) -> None:
        if not notes.items() <= self._resource_.notes.items():
            self._resource_.outdate()
            self._resource_.notes.update(notes)

    def _expect_(self, name: str, expected: Mapping[str, object]) -> None:
        """Refuse this object as the argument `name`, unless these members have these values."""
        for member, value in expected.items():
            if (actual := getattr(self, member)) != value:
                what = member[1:].replace("_", " ")
                if value is True:
                    raise ValueError(f"{name} must be {what}; it is {self._describe_() or 'not'}")
                raise ValueError(f"{name} must have {what} {value}, not {actual}")


def _not_null(address: int | None, function: Function) -> int:
    if not address:
        raise Error(f"{function.__name__} reported success but gave a null pointer")
    return address


def instance(value: object, cls: type[DescriptorT], name: str, ready: bool = True) -> DescriptorT:
    """Take an open object of the class; unless `ready` is false, one that has been set."""
    if not isinstance(value, cls):
        raise check.wrong_type(name, f"a {cls.__name__}", value)
    value._use_("" if name == "self" else name, ready=ready)
    return value


def refusal(message: str, /, **values: object) -> ValueError:
    """The error for a precondition that these values break."""
    shown = [f"{name} is {text}" for name, value in values.items() if (text := _shown(value))]
    return ValueError(f"{message} ({'; '.join(shown)})" if shown else message)


def require(condition: object, message: str, /, **values: object) -> None:
    if not condition:
        raise refusal(message, **values)


def _shown(value: object) -> str:
    if isinstance(value, Descriptor):
        return value._describe_()
    return value.name if isinstance(value, Enum) else str(value)


def fact(read: Callable[[DescriptorT], Any]) -> Any:
    """A property that is derived from the C object, and remembered until that changes."""

    @wraps(read)
    def remembered(self: DescriptorT) -> Any:
        resource = self._resource_
        cache = resource.cache
        if read in cache:
            return cache[read]
        value = read(self)
        if not resource.is_exposed:
            cache[read] = value
        return value

    return property(remembered)


def note(name: str, initial: object) -> Any:
    """A property for what C cannot be asked."""
    return property(lambda self: self._resource_.notes.get(name, initial))
