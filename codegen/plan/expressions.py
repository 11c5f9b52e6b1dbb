"""The small expressions of specs: a checked subset of Python that reaches only what it is given."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ...runtime import shapes
from ..problems import AlreadyReported, unknown
from ..spec.attributes import AttributeSpec
from ..spec.document import At
from .catalog import Catalog, ClassInfo, RecordInfo, ValueType
from .names import raw_name, safe

MAX_DEPTH = 40
_DOTTED = re.compile(r"[A-Za-z_][\w.]*")


@dataclass(frozen=True)
class Object:
    info: ClassInfo
    data: str = ""  # the local that holds its buffer, for an operand


@dataclass(frozen=True)
class Memory:
    data: str


@dataclass(frozen=True)
class Items:
    item: "Type"


@dataclass(frozen=True)
class Fields:
    fields: Mapping[str, "Type"]


Type: TypeAlias = Object | Memory | Items | Fields | None


@dataclass(frozen=True)
class Value:
    """What a name in an expression stands for."""

    code: str
    type: Type = None
    shown: str = ""  # its name in error messages; empty to leave it out


@dataclass(frozen=True)
class Compiled:
    tree: ast.expr
    type: Type
    names: tuple[str, ...]  # those of the scope that it reads

    @property
    def code(self) -> str:
        return _text(self.tree)

    @property
    def operand(self) -> str:
        """The code, in brackets if it needs them beside `and`."""
        node = self.tree
        is_loose = isinstance(node, ast.IfExp) or isinstance(getattr(node, "op", None), ast.Or)
        return f"({self.code})" if is_loose else self.code

    @property
    def negated(self) -> str:
        match self.tree:
            case ast.UnaryOp(ast.Not(), operand):
                return _text(operand)
            case ast.Compare(left, [operator], right) if type(operator) in _OPPOSITE:
                return _text(ast.Compare(left, [_OPPOSITE[type(operator)]()], right))
        return _text(ast.UnaryOp(ast.Not(), self.tree))


_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.In: ast.NotIn,
    ast.Is: ast.IsNot,
}
_OPPOSITE |= {value: key for key, value in _OPPOSITE.items()}
_CONSTANTS = {"true": True, "false": False, "null": None}
_HELPERS = {name: name for name in ("abs", "all", "any", "len", "max", "min", "range", "sum")}
_HELPERS |= {name: name for name in ("dict", "sorted", "tuple", "zip")}
_HELPERS |= {"layout_of": "layout_of", "from_messagepack": "messagepack.decode"}
_HELPERS |= {name: f"shapes.{name}" for name in shapes.__all__}
_HELPERS |= {"dtype": "ELEMENT_TYPES.dtype", "element_type": "ELEMENT_TYPES.member"}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr, ast.RShift)
_PLAIN = (ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Slice, ast.Starred, ast.Dict, ast.BinOp)
_BUFFER_MEMBERS = {name: name for name in ("address", "alignment", "holds", "is_address")}
_BUFFER_MEMBERS |= {name: f"described.{name}" for name in ("dtype", "shape", "nbytes")}
LAYOUT = Fields(dict.fromkeys(("dtype", "shape", "strides", "nbytes", "contiguous", "dense")))


def type_of(value: ValueType) -> Type:
    if isinstance(value.info, RecordInfo):
        return Fields({name: type_of(each) for name, (_, each) in value.info.fields.items()})
    return Object(value.info) if value.info else None


def attribute_type(spec: AttributeSpec, catalog: Catalog) -> Type:
    """The type of an attribute that is not device memory."""
    held = (Object(each) for each in catalog.classes.values() if each.c_type.name == spec.type)
    found = next(held, None)
    return Items(found) if spec.many else found


def compile_expression(text: str, at: At, scope: Mapping[str, Value], catalog: Catalog) -> Compiled:
    try:
        tree = ast.parse(f"({text}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as failure:
        raise at.error(f"not an expression: {getattr(failure, 'msg', 'too complex')}") from None
    compiler = _Compiler(at, scope, catalog)
    node, found = compiler.visit(tree)
    return Compiled(node, found, tuple(compiler.read))


def _text(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def _member(base: ast.expr, name: str) -> ast.expr:
    is_name = isinstance(base, ast.Name)
    return ast.Name(f"{_text(base)}.{name}") if is_name else ast.Attribute(base, name)


def _code(code: str) -> ast.expr:
    """A dotted name needs no brackets anywhere, so it need not be parsed."""
    return ast.Name(code) if _DOTTED.fullmatch(code) else ast.parse(code, mode="eval").body


class _Compiler:
    _facts_in_progress: list[tuple[str, str]] = []  # noqa: RUF012

    def __init__(self, at: At, scope: Mapping[str, Value], catalog: Catalog) -> None:
        self._at, self._scope, self._catalog = at, scope, catalog
        self._loop_variables: dict[str, Value] = {}
        self._depth = 0
        self.read: dict[str, None] = {}

    def visit(self, node: ast.expr) -> tuple[ast.expr, Type]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._at.error(f"an expression may be nested at most {MAX_DEPTH} deep")
        result = self._dispatch(node)
        self._depth -= 1
        return result

    def _dispatch(self, node: ast.expr) -> tuple[ast.expr, Type]:
        match node:
            case ast.Constant(value=int() | float() | str() | None):
                return node, None
            case ast.Name():
                value = self._name(node.id)
                return _code(value.code), value.type
            case ast.Attribute():
                return self._attribute(node)
            case ast.Call(keywords=[]):
                return self._call(node)
            case ast.GeneratorExp():
                return self._generator(node)
            case ast.Tuple():
                types = self._children(node)
                return node, Items(_common(types))
            case ast.IfExp():
                return node, _common(self._children(node)[1:])
            case ast.Subscript():
                whole = self._children(node)[0]
                if isinstance(node.slice, ast.Slice):
                    return node, whole
                return node, whole.item if isinstance(whole, Items) else None
            case ast.BinOp() if not isinstance(node.op, _OPERATORS):
                pass
            case _ if isinstance(node, _PLAIN):
                self._children(node)
                return node, None
        raise self._at.error(f"an expression may not contain `{ast.unparse(node)[:60]}`")

    def _children(self, node: ast.expr) -> list[Type]:
        types = []

        def replaced(child: object) -> object:
            if not isinstance(child, ast.expr):
                return child
            new, found = self.visit(child)
            types.append(found)
            return new

        for name, child in ast.iter_fields(node):
            new = [*map(replaced, child)] if isinstance(child, list) else replaced(child)
            setattr(node, name, new)
        return types

    def _name(self, name: str) -> Value:
        catalog = self._catalog
        if name in self._loop_variables:
            return self._loop_variables[name]
        if name in self._scope:
            self.read[name] = None
            return self._scope[name]
        if name in _CONSTANTS:
            return Value(repr(_CONSTANTS[name]))
        if name in catalog.enumerators:
            return Value(catalog.enumerators[name])
        constants = catalog.model.constants
        if name in constants:
            return Value(f"raw.{raw_name(name)}")
        raise self._at.error(
            unknown("name", name, {*self._scope, *self._loop_variables, *constants})
        )

    def _attribute(self, node: ast.Attribute) -> tuple[ast.expr, Type]:
        base, owner = self.visit(node.value)
        name, valid = node.attr, set[str]()
        if isinstance(owner, Fields):
            if name in owner.fields:
                return _member(base, name), owner.fields[name]
            valid |= set(owner.fields)
        if isinstance(owner, Object):
            info = owner.info
            if name in info.spec.facts or name in info.spec.notes:
                return _member(base, f"_{name}"), self._fact_type(info, name)
            if name in info.attributes:
                return self._property(base, name, info.attributes[name])
            valid |= {*info.spec.facts, *info.spec.notes, *info.attributes}
        if isinstance(owner, Object | Memory) and owner.data:
            if name in _BUFFER_MEMBERS:
                return _code(f"{owner.data}.{_BUFFER_MEMBERS[name]}"), None
            valid |= set(_BUFFER_MEMBERS)
        raise self._at.error(unknown(f"property of `{ast.unparse(base)}`,", name, valid))

    def _property(self, base: ast.expr, name: str, spec: AttributeSpec) -> tuple[ast.expr, Type]:
        if spec.access:
            data = f"attributes.buffer{'s' * spec.many}_of({ast.unparse(base)}, {name!r})"
            return _code(data), Items(Memory(data)) if spec.many else Memory(data)
        return ast.Attribute(base, name), attribute_type(spec, self._catalog)

    def _fact_type(self, info: ClassInfo, name: str) -> Type:
        if name in info.spec.notes:
            return None
        at, key = info.at / "facts" / name, (info.name, name)
        if name in info.fact_types:
            return info.fact_types[name]
        if key in self._facts_in_progress:
            raise at.error(f"the fact {name!r} depends on itself")
        self._facts_in_progress.append(key)
        try:
            scope = {"self": Value("self", Object(info))}
            found = compile_expression(info.spec.facts[name], at, scope, self._catalog).type
            return info.fact_types.setdefault(name, found)
        finally:
            self._facts_in_progress.pop()

    def _call(self, node: ast.Call) -> tuple[ast.expr, Type]:
        function = node.func
        if isinstance(function, ast.Attribute) and function.attr == "holds":
            self._children(node)
            return node, None
        if not isinstance(function, ast.Name):
            raise self._at.error("an expression may call only helpers and wrapped C functions")
        if function.id in self._catalog.wrapped:
            return self._wrapped_call(function.id, node.args)
        if function.id in self._catalog.formulas:
            return self._formula_call(function.id, node.args)
        if function.id in self._catalog.classes:
            return self._description(self._catalog.classes[function.id], node.args)
        if function.id in self._catalog.broken:
            raise AlreadyReported
        helper = _HELPERS.get(function.id)
        if helper is None:
            known = {*_HELPERS, *self._catalog.wrapped, *self._catalog.formulas}
            raise self._at.error(unknown("helper or wrapped function", function.id, known))
        if helper.startswith("ELEMENT") and not any(e.dtypes for e in self._catalog.enums.values()):
            raise self._at.error(f"{function.id}() needs an enum with `dtypes`")
        arguments = [self.visit(each) for each in node.args]
        types = [found for _, found in arguments]
        call = ast.Call(_code(helper), [each for each, _ in arguments], [])
        if helper == "zip":
            call.keywords = [ast.keyword("strict", ast.Constant(False))]
            items = [each.item if isinstance(each, Items) else None for each in types]
            return call, Items(Fields({str(index): each for index, each in enumerate(items)}))
        if helper == "layout_of":
            return call, LAYOUT
        return call, types[0] if helper == "tuple" and types else None

    def _formula_call(self, name: str, given: list[ast.expr]) -> tuple[ast.expr, Type]:
        formula = self._catalog.formulas[name]
        is_spread = any(isinstance(each, ast.Starred) for each in given)
        if len(given) != len(formula.spec.takes) and not is_spread:
            raise self._at.error(f"{name} takes ({', '.join(formula.spec.takes)})")
        arguments = [self.visit(each)[0] for each in given]
        return ast.Call(ast.Name(formula.name), arguments, []), formula.type

    def _description(self, info: ClassInfo, given: list[ast.expr]) -> tuple[ast.expr, Type]:
        """`Class(dtype, shape)` describes an array that the caller need not give."""
        if not (info.spec.array and info.spec.array.from_array) or len(given) not in (2, 3):
            raise self._at.error(
                "only a class with `from_array` can be called, with (dtype, shape[, strides])"
            )
        arguments = [self.visit(each)[0] for each in given]
        return ast.Call(_code(f"{info.name}._of_shape"), arguments, []), Object(info)

    def _wrapped_call(self, name: str, given: list[ast.expr]) -> tuple[ast.expr, Type]:
        """Arguments come in C's order. `f(...)` passes the parameters of the same names."""
        signature = self._catalog.signature(name)
        inputs = signature.inputs
        if len(given) == 1 and isinstance(given[0], ast.Constant) and given[0].value is ...:
            given = [ast.Name(each) for each in inputs]
        if len(given) != len(inputs):
            raise self._at.error(f"{name} takes ({', '.join(inputs)})")
        arguments = [_text(self.visit(each)[0]) for each in given]
        call = signature.call(dict(zip(inputs, arguments, strict=True)))
        return ast.Name(call), signature.type  # like a name, a call needs no brackets

    def _generator(self, node: ast.GeneratorExp) -> tuple[ast.expr, Type]:
        outer = dict(self._loop_variables)
        for loop in node.generators:
            loop.iter, source = self.visit(loop.iter)
            if loop.is_async:
                raise self._at.error("an expression may not contain `async`")
            self._bind(loop.target, source.item if isinstance(source, Items) else None)
            loop.ifs = [self.visit(each)[0] for each in loop.ifs]
        node.elt, item = self.visit(node.elt)
        self._loop_variables = outer
        return node, Items(item)

    def _bind(self, target: ast.expr, found: Type) -> None:
        if isinstance(target, ast.Tuple):
            for index, each in enumerate(target.elts):
                self._bind(
                    each, found.fields.get(str(index)) if isinstance(found, Fields) else None
                )
        elif isinstance(target, ast.Name) and not target.id.startswith("_"):
            name, python = target.id, safe(target.id)
            while any(python in (each.code, key) for key, each in self._scope.items()):
                python += "_"
            found = Memory(python) if isinstance(found, Memory) else found
            self._loop_variables[name], target.id = Value(python, found), python
        else:
            raise self._at.error("a loop variable must be a plain name")


def _common(types: list[Type]) -> Type:
    """The type of what may be any of these. Which buffer an object has is then not known."""
    known = [Object(each.info) if isinstance(each, Object) else each for each in types if each]
    if known and not isinstance(known[0], Memory) and all(each == known[0] for each in known):
        return known[0]
    return None
