"""What expressions know of the functions in a spec's rules: their annotations."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from ..problems import error
from ..spec.rules import RuleFile
from .nodes import Name, member
from .types import LAYOUT, NUMBER, NUMBERS, TEXT, Fields, Items, Memory, Object, Type
from .vocabulary import Callee

_PLAIN: dict[str, Type] = dict.fromkeys(("int", "float", "bool"), NUMBER)
_PLAIN |= {"str": TEXT, "bytes": NUMBERS, "Layout": LAYOUT, "Memory": Memory()}
_SEQUENCES = ("Sequence", "Iterable", "Collection", "list", "tuple")


class Rules:
    def __init__(
        self, files: Sequence[RuleFile], classes: Collection[str], enums: Collection[str]
    ) -> None:
        self._files = files
        self._named = _PLAIN | dict.fromkeys(enums, NUMBER) | {e: Object(e) for e in classes}
        for each in (node for file in files for node in file.tree.body):
            if isinstance(each, ast.ClassDef) and "NamedTuple" in map(ast.unparse, each.bases):
                fields = (field for field in each.body if isinstance(field, ast.AnnAssign))
                types = {ast.unparse(e.target): self._type(e.annotation) for e in fields}
                self._named[each.name] = Fields(types)

    def callees(self) -> Iterator[tuple[RuleFile, ast.FunctionDef, Callable[[], Callee]]]:
        for file in self._files:
            for each in file.tree.body:
                if isinstance(each, ast.FunctionDef) and not each.name.startswith("_"):
                    yield file, each, partial(self._callee, file, each)

    def _callee(self, file: RuleFile, function: ast.FunctionDef) -> Callee:
        given = function.args
        positional = [*given.posonlyargs, *given.args]
        marks = [""] * (len(positional) - len(given.defaults)) + ["?"] * len(given.defaults)
        marked = [*zip(marks, positional, strict=True), *[("*", e) for e in [given.vararg] if e]]
        if function.returns is None or any(each.annotation is None for _, each in marked):
            raise error(file.place(function), f"{function.name} needs all its type annotations")
        if None in given.kw_defaults:
            raise error(file.place(function), "an expression cannot pass a keyword argument")
        takes = {mark + each.arg: self._type(each.annotation) for mark, each in marked}
        rule = member(Name(file.module, "global"), function.name)
        return Callee(rule, takes, self._type(function.returns))

    def _type(self, annotation: ast.expr | None) -> Type:
        match annotation:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.Constant(str(name)):
                return self._named.get(name)
            case ast.BinOp(left, ast.BitOr(), ast.Constant(None)):
                return self._type(left)
            case ast.Subscript(ast.Name(name), item) if name in _SEQUENCES:
                match item:
                    case ast.Tuple([first, ast.Constant(value)]) if value is ...:
                        return Items(self._type(first))
                return Items(self._type(item))
        return None
