"""Turns the formulas of a spec of format 1 into the rules that they would be today."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..expressions.nodes import Name
from ..expressions.types import LAYOUT, Object, Type
from ..expressions.vocabulary import Callee, Value, Vocabulary
from ..problems import unknown
from ..spec.format1 import Formula
from .catalog import Catalog
from .names import safe
from .steps import Scope, Step

_PLAIN: dict[str, Type] = {"any": None, "Layout": LAYOUT}


class Rule(NamedTuple):
    name: str
    spec: Formula
    steps: tuple[Step, ...]
    callee: Callee


class Formulas:
    words: Vocabulary  # which holds their callees, so it comes later

    def __init__(self, catalog: Catalog) -> None:
        self._classes = catalog.classes
        self.topics = {e: t for t in catalog.spec.topics for e in getattr(t.spec, "formulas", ())}
        self._rules: dict[str, Rule | None] = {}  # None while it is being planned

    def callees(self) -> dict[str, Callable[[], Callee]]:
        return {name: partial(lambda each: self.rule(each).callee, name) for name in self.topics}

    def rule(self, name: str) -> Rule:
        if name not in self._rules:
            self._rules[name] = None
            try:
                self._rules[name] = self._plan(name)
            finally:
                if self._rules[name] is None:
                    del self._rules[name]
        if (found := self._rules[name]) is None:
            raise (self.topics[name].at / "formulas" / name).error(
                "a formula may not depend on itself"
            )
        return found

    def _plan(self, name: str) -> Rule:
        spec: Formula = vars(self.topics[name].spec)["formulas"][name]
        at, scope = (
            self.topics[name].at / "formulas" / name,
            Scope(self.words, None, [*map(safe, spec.takes)]),
        )
        for taken, kind in spec.takes.items():
            if kind not in _PLAIN and (kind not in self._classes or spec.cached):
                valid = {*_PLAIN, *(() if spec.cached else self._classes)}
                raise (at / "takes" / taken).error(unknown("type", kind, valid))
            scope.values[taken] = Value(Name(safe(taken)), _PLAIN.get(kind, Object(kind)), taken)
        waiting = {key: scope.let(key, text, at / "let" / key) for key, text in spec.let.items()}
        steps: list[Step] = []

        def add(step: Step) -> None:
            """A `let` comes as late as it can, so that earlier conditions guard it."""
            for each in step.reads:
                if each in waiting:
                    add(waiting.pop(each))
            steps.append(step)

        conditions = scope.conditions(spec.require, at / "require")
        value = scope.compile(spec.value, at / "value")
        for step in (*conditions, scope.step("give", value=value.node)):
            add(step)
        takes = dict.fromkeys(map(safe, spec.takes))
        callee = Callee(Name(f"_formula_{name}", "global"), takes, value.type)
        return Rule(f"_formula_{name}", spec, tuple(steps), callee)
