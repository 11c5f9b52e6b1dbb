"""The bases of generated enums, and what differs about their members between releases."""

import enum
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

if TYPE_CHECKING:
    from .library import Library


class History:
    """For one enum: which releases have each member, and under which number.

    All keys are the members' Python integers, which never change.
    """

    def __init__(
        self,
        library: "Library",
        *,
        since: Mapping[str, tuple[int, ...]] | None = None,
        removed: Mapping[str, tuple[int, ...]] | None = None,
        numbers: Mapping[str, Mapping[int, int]] | None = None,
    ) -> None:
        self._library = library
        self._since = {each: name for name, some in (since or {}).items() for each in some}
        self._removed = {each: name for name, some in (removed or {}).items() for each in some}
        self._numbers = numbers or {}

    @cached_property
    def _to_c(self) -> Mapping[int, int]:
        return self._numbers.get(self._library.release, {}) if self._numbers else {}

    @cached_property
    def _from_c(self) -> Mapping[int, int]:
        return {number: member for member, number in self._to_c.items()}

    def require(self, member: "Enum | Flags") -> None:
        since, removed = self._since.get(member, ""), self._removed.get(member, "")
        if since or removed:
            self._library.require(f"{type(member).__name__}.{member.name}", since, removed)

    def to_c(self, member: int) -> int:
        return self._to_c.get(member, member)

    def from_c(self, number: int) -> int:
        return self._from_c.get(number, number)


HISTORIES: dict[type, History] = {}


class Enum(enum.IntEnum):
    """A C enum."""

    @classmethod
    def _from_c(cls, number: int) -> Self:
        """The member that the library means; a number that we do not know is kept."""
        if history := HISTORIES.get(cls):
            number = history.from_c(number)
        member: Any = cls._value2member_map_.get(number)
        return _unknown_member(cls, number) if member is None else member  # type: ignore[no-any-return]

    def _to_c(self) -> int:
        history = HISTORIES.get(type(self))
        return history.to_c(self._value_) if history else self._value_

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        known = self._value_ in type(self)._value2member_map_
        return (type(self), (int(self),)) if known else (_unknown_member, (type(self), int(self)))


def _unknown_member(cls: type[Enum], number: int) -> Any:
    member = int.__new__(cls, number)
    member._name_, member._value_ = f"UNKNOWN_{number}", number
    return member


class Flags(enum.IntFlag):
    """A C bit mask."""

    @classmethod
    def _from_c(cls, number: int) -> Self:
        return cls(number)

    def _to_c(self) -> int:
        return self._value_


Member = TypeVar("Member", bound=Enum)


class ElementTypes(Generic[Member]):
    """Translates between a library's enum of element types and dtype names."""

    def __init__(self, dtypes: Mapping[Member, str]) -> None:
        self._dtypes = dtypes
        self._members = {dtype: member for member, dtype in dtypes.items()}

    def dtype(self, member: Member) -> str:
        if member not in self._dtypes:
            raise ValueError(f"the size of an element of {member!r} is not known")
        return self._dtypes[member]

    def member(self, dtype: str) -> Member:
        if dtype not in self._members:
            raise TypeError(f"the library has no {dtype}; it has {', '.join(self._members)}")
        return self._members[dtype]
