"""Expression trees as Python text."""

import ast
from collections.abc import Container
from typing import Any

from ..expressions.nodes import Name, Node, Syntax

_PREFIXES = {"raw": "raw.", "runtime": "_rt."}
_OPPOSITE: dict[type, type] = {ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot}
_OPPOSITE |= {value: key for key, value in _OPPOSITE.items()}


class Printer:
    def __init__(self, given_names: Container[str]) -> None:
        """`given_names` come from the spec. One may hide a name of Python's own."""
        self._given = given_names
        self._texts: dict[int, tuple[str, Node]] = {}

    def builtin(self, name: str) -> str:
        return f"_builtins.{name}" if name in self._given else name

    def text(self, node: Node) -> str:
        match node:
            case Name(name, "builtin"):
                return self.builtin(name)
            case Name(name, home):
                return _PREFIXES.get(home, "") + name
        if id(node) not in self._texts:  # which keeps the node, so that its id stays its own
            self._texts[id(node)] = ast.unparse(self._tree(node)), node
        return self._texts[id(node)][0]

    def negated(self, node: Node, *, operand: bool = False) -> str:
        """As an `operand`, it has the brackets that it needs beside `and`."""
        match node:
            case Syntax(ast.UnaryOp, (Syntax(ast.Not), inner)):
                node = inner
            case Syntax(ast.Compare, (left, (sign,), right)) if sign.form in _OPPOSITE:
                node = Syntax(ast.Compare, (left, (Syntax(_OPPOSITE[sign.form]),), right))
            case _:
                node = Syntax(ast.UnaryOp, (Syntax(ast.Not), node))
        is_loose = isinstance(node, Syntax) and node.form in (ast.IfExp, ast.BoolOp)
        return f"({self.text(node)})" if operand and is_loose else self.text(node)

    def _tree(self, part: Any) -> Any:
        if isinstance(part, Name):
            return ast.Name(self.text(part))
        if isinstance(part, Syntax):
            return part.form(*map(self._tree, part.fields))
        return [*map(self._tree, part)] if isinstance(part, tuple) else part
