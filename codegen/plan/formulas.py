"""Formulas: named expressions with parameters and preconditions, as private functions."""

from typing import TYPE_CHECKING

from ..problems import unknown
from ..spec.document import At
from ..spec.formulas import FormulaSpec
from .expressions import LAYOUT, Object, Type, Value
from .functions import FunctionPlan
from .names import safe
from .site import Site

if TYPE_CHECKING:
    from .catalog import Catalog

_PLAIN: dict[str, tuple[str, Type]] = {"any": ("Any", None), "Layout": ("Layout", LAYOUT)}


class Formula:
    def __init__(self, catalog: "Catalog", name: str, spec: FormulaSpec, at: At, topic: str):
        self.name, self.spec, self.at, self.topic = f"_{name}", spec, at, topic
        self._catalog = catalog
        self._planned: tuple[FunctionPlan, Type] | None = None
        self._in_progress = False

    @property
    def plan(self) -> FunctionPlan:
        return self._planning()[0]

    @property
    def type(self) -> Type:
        return self._planning()[1]

    def _planning(self) -> tuple[FunctionPlan, Type]:
        if self._planned is None:
            if self._in_progress:
                raise self.at.error("a formula may not depend on itself")
            self._in_progress = True
            try:
                self._planned = self._plan()
            finally:
                self._in_progress = False
        return self._planned

    def _plan(self) -> tuple[FunctionPlan, Type]:
        spec, at, site = self.spec, self.at, Site(self._catalog, None)
        parameters = [self._parameter(site, name, kind) for name, kind in spec.takes.items()]
        waiting: dict[str, tuple[list[str], list[str]]] = {}
        for name, text in spec.let.items():
            site.reads.clear()
            waiting[name] = site.let(name, text, at / "let" / name), list(site.reads)
        body: list[str] = []

        def add(lines: list[str], reads: list[str]) -> None:
            """A `let` comes as late as it can, so that earlier conditions guard it."""
            for name in reads:
                if name in waiting:
                    add(*waiting.pop(name))
            body.extend(lines)

        for message, text in spec.require.items():
            site.reads.clear()
            add(site.refusal(message, text, at / "require" / message), list(site.reads))
        value = site.compile(spec.value, at / "value")
        add([f"return {value.code}"], list(value.names))
        for name in waiting:
            raise (at / "let" / name).error(f"nothing reads {name!r}")
        decorators = ["lru_cache(maxsize=1024)"] * spec.cached
        return FunctionPlan(
            self.name, parameters, "Any", body, decorators, spec.summary
        ), value.type

    def _parameter(self, site: Site, name: str, kind: str) -> str:
        at, classes = self.at / "takes" / name, self._catalog.classes
        if kind not in _PLAIN and kind not in classes:
            raise at.error(unknown("type", kind, {*_PLAIN, *classes}))
        if kind in classes and self.spec.cached:
            raise at.error("a `cached` formula cannot take an object, as that may change")
        annotation, found = _PLAIN.get(kind) or (kind, Object(classes[kind]))
        python = site.namespace.claim(safe(name), name, at)
        site.scope[name] = Value(python, found, shown=name)
        return f"{python}: {annotation}"
