"""One generated function while it is planned: its names, and what its expressions may read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..problems import unknown
from ..spec.document import At
from .catalog import Catalog, ClassInfo
from .expressions import Compiled, Memory, Value, compile_expression
from .names import Namespace, safe


def block(header: str, lines: Iterable[str]) -> list[str]:
    body = [f"    {line}" for line in lines]
    return [header, *body] if body else []


@dataclass
class Site:
    catalog: Catalog
    owner: ClassInfo | None
    namespace: Namespace = field(default_factory=Namespace)
    scope: dict[str, Value] = field(default_factory=dict)
    reads: list[str] = field(default_factory=list)  # of the step that is being planned
    has_call: bool = False  # whether the body stands in a `with ... as call`
    raw: str = ""  # the code for its C function

    def compile(self, text: str, at: At) -> Compiled:
        compiled = compile_expression(text, at, self.scope, self.catalog)
        self.reads += compiled.names
        return compiled

    def code(self, text: str, at: At) -> str:
        return self.compile(text, at).code

    def constant(self, text: str, at: At) -> str:
        return compile_expression(text, at, {}, self.catalog).code

    def let(self, name: str, text: str, at: At) -> list[str]:
        if name in self.scope:
            raise at.error(f"{name!r} is already a name here")
        compiled = self.compile(text, at)
        local = self.namespace.fresh(safe(name))
        found = Memory(local) if isinstance(compiled.type, Memory) else compiled.type
        self.scope[name] = Value(local, found, shown=name)
        return [f"{local} = {compiled.code}"]

    def refusal(self, message: str, text: str, at: At) -> list[str]:
        """Raise `ValueError` unless a condition holds, showing the values that it reads."""
        compiled = self.compile(text, at)
        values = [self.scope[name] for name in compiled.names]
        shown = {each.shown: each.code for each in values if each.shown}
        arguments = [repr(message), *(f"{safe(name)}={code}" for name, code in shown.items())]
        return block(f"if {compiled.negated}:", [f"raise check.refusal({', '.join(arguments)})"])

    def assignments(self, values: Mapping[str, str], at: At) -> list[str]:
        """Set attributes of the object that has just been made."""
        valid = self.owner.attributes if self.owner else {}
        for name in values:
            if name not in valid:
                raise (at / name).error(unknown("attribute", name, valid))
        return [f"self.{name} = {self.code(text, at / name)}" for name, text in values.items()]

    def notes(
        self, target: str, info: ClassInfo | None, values: Mapping[str, str], at: At
    ) -> list[str]:
        valid = info.spec.notes if info else {}
        for name in values:
            if name not in valid:
                raise (at / name).error(unknown("note", name, valid))
        pairs = ", ".join(
            f"{safe(key)}={self.code(text, at / key)}" for key, text in values.items()
        )
        return [f"{target}._remember({pairs})"] if pairs else []
