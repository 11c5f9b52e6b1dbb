"""Checks an expression's names and types. It reaches only what it is given."""

import ast
import keyword
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..problems import unknown
from ..spec.document import At
from .nodes import Name, Node, Syntax, call, constant, member
from .types import (
    NUMBER,
    NUMBERS,
    TEXT,
    Fields,
    Items,
    Memory,
    Object,
    Type,
    common,
    described,
    fits,
    item_of,
)
from .vocabulary import ELEMENT_HELPERS, HELPERS, Callee, Value, Vocabulary, fact_member

MAX_DEPTH = 40

_CONSTANTS = {"true": True, "false": False, "null": None}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr, ast.RShift)
_OF_LAYOUT: dict[str, Type] = {"dtype": TEXT, "shape": NUMBERS, "nbytes": NUMBER}
_OF_BUFFER = ("address", "alignment", "is_address", "is_null")
_BUFFER_METHODS: dict[str, Mapping[str, Type]] = {
    "holds": {"bytes": NUMBER, "?dtype": TEXT},
    "aligned_to": {"bytes": NUMBER},
    "is_at": {"other": Memory()},
}


class Compiled(NamedTuple):
    node: Node
    type: Type
    names: tuple[str, ...]  # those of the scope that it reads


_C_OPERATORS = {"&&": "and", "||": "or", "!": "not", "?": "a if condition else b", "->": "."}


def compile_expression(
    text: str, at: At, scope: Mapping[str, Value], words: Vocabulary, taken: Container[str] = ()
) -> Compiled:
    """`taken` are the local names of the function in which it is to stand."""
    try:
        tree = _parsed(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as failure:
        hints = [
            f"`{ours}` for `{sign}`" for sign, ours in _C_OPERATORS.items() if _has(text, sign)
        ]
        cause = f"write {' and '.join(hints)}" if hints else getattr(failure, "msg", "too complex")
        raise at.error(f"not an expression: {cause}") from None
    compiler = _Compiler(at, scope, words, taken)
    value = compiler.visit(tree)
    return Compiled(value.node, value.type, tuple(compiler.read))


def _has(text: str, sign: str) -> bool:
    return sign in text.replace("!=", "")


@lru_cache(maxsize=4096)
def _parsed(text: str) -> ast.expr:
    return ast.parse(f"({text}\n)", mode="eval").body


def invoke(callee: Callee, given: Mapping[str, Node]) -> Node:
    """The call of a wrapped function, with its arguments by C name."""
    positional = [given[name] for name, key in callee.passing if not key]
    function = callee.function
    function = member(positional.pop(0), function) if isinstance(function, str) else function
    return call(function, *positional, **{key: given[name] for name, key in callee.passing if key})


def _buffer(value: Value) -> Node | None:
    if isinstance(value.type, Memory):
        return value.type.data or value.node
    return value.type.data if isinstance(value.type, Object) else None


class _Compiler:
    def __init__(
        self, at: At, scope: Mapping[str, Value], words: Vocabulary, taken: Container[str]
    ) -> None:
        self._at, self._scope, self._words, self._taken = at, scope, words, taken
        self._loop_variables: dict[str, Value] = {}
        self._depth = 0
        self.read: dict[str, None] = {}

    def visit(self, node: ast.expr) -> Value:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._at.error(f"an expression may be nested at most {MAX_DEPTH} deep")
        value = self._dispatch(node)
        self._depth -= 1
        return value

    def _dispatch(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=int() | float() | str() | None as value):
                found = None if value is None else TEXT if isinstance(value, str) else NUMBER
                return Value(constant(value), found)
            case ast.Name():
                return self._name(node.id)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Call(keywords=[]):
                return self._call(node)
            case ast.GeneratorExp():
                return self._generator(node)
            case ast.BinOp() if not isinstance(node.op, _OPERATORS):
                pass
            case ast.Tuple() | ast.IfExp() | ast.Subscript() | ast.Starred() | ast.BoolOp():
                return self._composed(node)
            case ast.UnaryOp() | ast.BinOp() | ast.Compare() | ast.Slice() | ast.Dict():
                return self._composed(node)
        raise self._at.error(f"an expression may not contain `{ast.unparse(node)[:60]}`")

    def _composed(self, node: ast.expr) -> Value:
        types: list[Type] = []

        def converted(part: object) -> object:
            if isinstance(part, ast.expr):
                types.append((value := self.visit(part)).type)
                return value.node
            if isinstance(part, list):
                return tuple(map(converted, part))
            return Syntax(type(part)) if isinstance(part, ast.AST) else part

        syntax = Syntax(type(node), tuple(converted(each) for _, each in ast.iter_fields(node)))
        match node:
            case ast.Tuple():
                return Value(syntax, Items(common(types)))
            case ast.IfExp() | ast.BoolOp():
                return Value(syntax, common(types[isinstance(node, ast.IfExp) :]))
            case ast.Subscript(slice=ast.Slice()):
                return Value(syntax, None if isinstance(types[0], Fields) else types[0])
            case ast.Subscript() | ast.Starred():
                return Value(syntax, item_of(types[0]))
            case ast.Compare() | ast.UnaryOp():
                return Value(syntax, NUMBER)
        is_number = isinstance(node, ast.BinOp) and types == [NUMBER, NUMBER]
        return Value(syntax, NUMBER if is_number else None)

    def _name(self, name: str) -> Value:
        constants = self._words.constants
        if name in self._loop_variables:
            return self._loop_variables[name]
        if name in self._scope:
            self.read[name] = None
            return self._scope[name]
        if name in _CONSTANTS:
            return Value(constant(_CONSTANTS[name]), None if name == "null" else NUMBER)
        if name in constants:
            return Value(constants[name])
        valid = {*self._scope, *self._loop_variables, *constants}
        raise self._at.error(unknown("name", name, valid))

    def _attribute(self, node: ast.Attribute) -> Value:
        base, name, valid = self.visit(node.value), node.attr, set[str]()
        if isinstance(base.type, Fields):
            if name in base.type.fields:
                return Value(member(base.node, name), base.type.fields[name])
            valid |= set(base.type.fields)
        if isinstance(base.type, Object):
            facts, notes, attributes = self._words.classes[base.type.name]
            if name in facts or name in notes:
                found = None if name in notes else self._fact_type(base.type.name, name)
                return Value(member(base.node, fact_member(name)), found)
            if name in attributes and Memory() in (found := attributes[name], item_of(found)):
                reader = Name("buffer_of" if found == Memory() else "buffers_of", "runtime")
                return Value(call(reader, base.node, constant(name)), found)
            if name in attributes:
                return Value(member(base.node, name), attributes[name])
            valid |= {*facts, *notes, *attributes}
        if (data := _buffer(base)) is not None:
            if name in _OF_LAYOUT:
                return Value(member(data, "described", name), _OF_LAYOUT[name])
            if name in _OF_BUFFER:
                return Value(member(data, name), NUMBER)
            valid |= {*_OF_LAYOUT, *_OF_BUFFER, *_BUFFER_METHODS}
        raise self._at.error(unknown(f"property of `{ast.unparse(node.value)}`,", name, valid))

    def _fact_type(self, owner: str, name: str) -> Type:
        words, key = self._words, (owner, name)
        if key not in words.fact_types:
            text, at = words.classes[owner].facts[name]
            if key in words.in_progress:
                raise at.error(f"the fact {name!r} depends on itself")
            words.in_progress.add(key)
            try:
                scope = {"self": Value(Name("self"), Object(owner))}
                words.fact_types[key] = compile_expression(text, at, scope, words).type
            finally:
                words.in_progress.discard(key)
        return words.fact_types[key]

    def _callee(self, function: ast.expr) -> tuple[str, Callee]:
        if isinstance(function, ast.Attribute) and function.attr in _BUFFER_METHODS:
            name, data = function.attr, _buffer(self.visit(function.value))
            if data is None:
                raise self._at.error(f"only a buffer has `{name}`")
            return name, Callee(member(data, name), _BUFFER_METHODS[name], NUMBER)
        if not isinstance(function, ast.Name):
            raise self._at.error("an expression may call only helpers, rules and wrapped functions")
        name, callees = function.id, self._words.callees
        if name in callees:
            return name, callees[name]()
        if name in ELEMENT_HELPERS:
            raise self._at.error(f"{name}() needs an enum with `dtypes`")
        if name not in HELPERS:
            raise self._at.error(unknown("helper or wrapped function", name, {*HELPERS, *callees}))
        return name, HELPERS[name]

    def _call(self, node: ast.Call) -> Value:
        """A wrapped function takes its inputs in C's order. `f(...)` passes those of its names."""
        (name, callee), given = self._callee(node.func), node.args
        if len(given) == 1 and isinstance(given[0], ast.Constant) and given[0].value is ...:
            given = [ast.Name(each) for each in callee.takes if each.isidentifier()]
        values = [*map(self.visit, given)]
        if callee.passing or not any(isinstance(each, ast.Starred) for each in given):
            nodes = self._arguments(name, callee, values)
        else:
            nodes = [each.node for each in values]
        function = callee.function
        if (
            isinstance(function, Name)
            and function.home == "global"
            and function.name in self._taken
        ):
            raise self._at.error(f"{name} is hidden by the parameter {function.name}; rename one")
        if callee.passing or isinstance(function, str):
            return Value(invoke(callee, dict(zip(callee.takes, nodes, strict=True))), callee.gives)
        if function == Name("zip", "builtin"):
            items = {str(index): item_of(each.type) for index, each in enumerate(values)}
            return Value(call(function, *nodes, strict=constant(False)), Items(Fields(items)))
        keeps_items = function == Name("tuple", "builtin") and values
        found = Items(item_of(values[0].type)) if keeps_items else callee.gives
        return Value(call(function, *nodes), found)

    def _arguments(self, name: str, callee: Callee, values: Sequence[Value]) -> list[Node]:
        wanted = [*callee.takes.items()]
        if wanted and wanted[-1][0].startswith("*"):
            wanted[-1:] *= len(values)
        if not sum(key.isidentifier() for key, _ in wanted) <= len(values) <= len(wanted):
            names = (f"[{key[1:]}]" if key[0] == "?" else key for key in callee.takes)
            raise self._at.error(f"{name} takes ({', '.join(names)})")
        if name in ("max", "min") and callee is HELPERS[name] and len(values) == 1:
            wanted = [("only argument", Items())]
        nodes = []
        for value, (key, found) in zip(values, wanted, strict=False):
            if not fits(value.type, found):
                what = f"the {key.lstrip('*?')} of {name}"
                raise self._at.error(
                    f"{what} must be {described(found)}, not {described(value.type)}"
                )
            nodes.append((isinstance(found, Memory) and _buffer(value)) or value.node)
        return nodes

    def _generator(self, node: ast.GeneratorExp) -> Value:
        outer, loops = dict(self._loop_variables), []
        for loop in node.generators:
            source = self.visit(loop.iter)
            if loop.is_async:
                raise self._at.error("an expression may not contain `async`")
            target = self._bind(loop.target, item_of(source.type))
            conditions = tuple(self.visit(each).node for each in loop.ifs)
            loops.append(Syntax(ast.comprehension, (target, source.node, conditions, 0)))
        item = self.visit(node.elt)
        self._loop_variables = outer
        return Value(Syntax(ast.GeneratorExp, (item.node, tuple(loops))), Items(item.type))

    def _bind(self, target: ast.expr, found: Type) -> Node:
        if isinstance(target, ast.Tuple):
            fields = found.fields if isinstance(found, Fields) else {}
            parts = (self._bind(each, fields.get(str(at))) for at, each in enumerate(target.elts))
            return Syntax(ast.Tuple, (tuple(parts), None))
        if not isinstance(target, ast.Name) or target.id.startswith("_"):
            raise self._at.error("a loop variable must be a plain name")
        name = target.id
        while name in self._taken or name in {"self", "raw", *HELPERS} or keyword.iskeyword(name):
            name += "_"
        self._loop_variables[target.id] = Value(Name(name), found)
        return Name(name)
