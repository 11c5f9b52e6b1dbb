"""An expression once its names are resolved. Only `emit/` turns one into text."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class Name:
    name: str
    home: Literal["local", "global", "builtin", "raw", "runtime"] = "local"


@dataclass(frozen=True, slots=True)
class Syntax:
    """A node of Python's grammar, with its fields in their order."""

    form: type[ast.AST]
    fields: tuple[Any, ...] = ()


Node: TypeAlias = Name | Syntax


def constant(value: object) -> Node:
    return Syntax(ast.Constant, (value, None))


def member(base: Node, *names: str) -> Node:
    for name in names:
        base = Syntax(ast.Attribute, (base, name, None))
    return base


def call(function: Node, /, *arguments: Node, **keywords: Node) -> Node:
    named = tuple(Syntax(ast.keyword, each) for each in keywords.items())
    return Syntax(ast.Call, (function, arguments, named))


def parts_of(node: Node) -> Iterator[Node]:
    for field in node.fields if isinstance(node, Syntax) else ():
        for each in field if isinstance(field, tuple) else (field,):
            if isinstance(each, Name | Syntax):
                yield each


def names_in(node: Node) -> set[Name]:
    if isinstance(node, Name):
        return {node}
    return {name for each in parts_of(node) for name in names_in(each)}
