"""The parts of a draft. One that has a question is written as a comment."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Question(NamedTuple):
    """Entries that have an equal one share it."""

    text: str
    parameter: str = ""
    proposal: tuple[tuple[str, str], ...] = ()  # keys that would probably answer it


@dataclass(eq=False)
class Entry:
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)  # of a function's parameters, as C has them
    count: int = 1  # of the functions that it stands for

    @property
    def is_decided(self) -> bool:
        return not self.questions

    def ask(self, text: str, parameter: str = "", **proposal: str) -> None:
        self.questions.append(Question(text, parameter, tuple(proposal.items())))

    def give(self, parameter: str, **keys: object) -> None:
        self.keys.setdefault("parameters", {}).setdefault(parameter, {}).update(keys)


@dataclass(eq=False)
class ClassEntry(Entry):
    methods: list[Entry] = field(default_factory=list)  # the first creates

    @property
    def is_decided(self) -> bool:
        return not self.questions and self.methods[0].is_decided


@dataclass
class Outline:
    library: dict[str, Any]
    enums: list[Entry]
    classes: list[ClassEntry]
    functions: list[Entry]
