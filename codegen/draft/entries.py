"""The parts of a draft. One that has a question is written as a comment."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False)
class Entry:
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)
    parameter_questions: dict[str, str] = field(default_factory=dict)

    @property
    def is_decided(self) -> bool:
        return not (self.questions or self.parameter_questions)


@dataclass(eq=False)
class ClassEntry(Entry):
    methods: list[Entry] = field(default_factory=list)

    @property
    def is_decided(self) -> bool:
        creator = next(each for each in self.methods if each.name == self.keys["create"])
        return not self.questions and creator.is_decided


@dataclass
class Outline:
    library: dict[str, Any]
    enums: list[Entry]
    classes: list[ClassEntry]
    functions: list[Entry]
