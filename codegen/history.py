"""All releases of a library at once: one package is generated for them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from .model import Enum, Function, Macro, Model, Parameter, Record, Typedef
from .releases import Release

Declaration = TypeVar("Declaration", Function, Record, Enum, Typedef, Macro, Parameter)


class Presence(NamedTuple):
    """The release that brought something, and the one that took it away; each may be empty."""

    since: str = ""
    removed: str = ""


@dataclass
class Member:
    """An enumerator, followed through the releases under all its names."""

    names: list[str]  # the first is the newest
    numbers: dict[str, int] = field(default_factory=dict)  # by release
    beta: bool = False


class History:
    def __init__(self, releases: Sequence[Release]) -> None:
        self.releases = releases
        self.newest = releases[-1]

    @cached_property
    def model(self) -> Model:
        """The newest model, and whatever only older releases declare."""
        models = [each.model for each in self.releases]
        enums = _latest(each.enums for each in models)
        return Model(
            _latest(each.functions for each in models),
            _latest(each.records for each in models),
            tuple(self._with_former_enumerators(enum) for enum in enums),
            _latest(each.typedefs for each in models),
            _latest(each.macros for each in models),
            _latest(each.variables for each in models),
        )

    def _with_former_enumerators(self, enum: Enum) -> Enum:
        enumerators = {each.name: each for each in enum.enumerators}
        for release in reversed(self.releases):
            for each in release.model.enum.get(enum.name, enum).enumerators:
                enumerators.setdefault(each.name, each)
        return replace(enum, enumerators=tuple(enumerators.values()))

    def presence(self, having: Iterable[str]) -> Presence:
        names = [each.name for each in self.releases]
        positions = [names.index(name) for name in having]
        first, after = min(positions), max(positions) + 1
        return Presence(names[first] if first else "", names[after] if after < len(names) else "")

    def function_presence(self, name: str) -> Presence:
        return self.presence(each.name for each in self.releases if name in each.model.function)

    def members(self, enum: str) -> list[Member]:
        """An enumerator that goes while a new one takes its number counts as renamed."""
        members: dict[str, Member] = {}
        previous: dict[str, int] = {}
        for release in self.releases:
            current = self._version_of(enum, release)
            numbers = {each.name: each.value for each in current.enumerators} if current else {}
            gone = {number: name for name, number in previous.items() if name not in numbers}
            for each in current.enumerators if current else ():
                if each.name not in members and each.value in gone:
                    members[each.name] = members[gone.pop(each.value)]
                    members[each.name].names.insert(0, each.name)
                member = members.setdefault(each.name, Member([each.name]))
                member.numbers[release.name], member.beta = each.value, each.beta
            previous = numbers
        order = [each.name for each in self.model.enum[enum].enumerators]
        return [members[name] for name in order if members[name].names[0] == name]

    def _version_of(self, enum: str, release: Release) -> Enum | None:
        """The enum in a release, where it may have had another name."""
        if enum in release.model.enum:
            return release.model.enum[enum]
        names = {each.name for each in self.model.enum[enum].enumerators}
        same = (e for e in release.model.enums if any(m.name in names for m in e.enumerators))
        return next(same, None)


def _latest(kinds: Iterable[tuple[Declaration, ...]]) -> tuple[Declaration, ...]:
    latest = {each.name: each for declarations in kinds for each in declarations}
    return tuple(latest[name] for name in sorted(latest))
