"""The raw layer: the whole header as ctypes, under its C names."""

import ast
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ..expressions.nodes import Name, Node, Syntax, call, constant
from ..model import (
    Array,
    Builtin,
    CType,
    Enum,
    Field,
    Function,
    Macro,
    Named,
    Pointer,
    Record,
    Signature,
    Variable,
    spell,
)
from ..model.builtin_types import BUILTIN_TYPES
from ..model.history import History
from .layouts import Layouts, Unbindable, whole_fields
from .members import special_members
from .names import field_name, raw_name

_ADDRESS = Name("c_void_p")
_MACRO_REASONS = {
    "empty": "it has no value",
    "function-like": "it takes arguments",
    "other": "it is not a constant",
}
_LINKAGE_REASONS = {
    "inline": "it is defined in the header, so the library does not export it",
    "c++": "it has C++ linkage",
    "foreign": "it has another calling convention",
    "thread": "each thread has its own",
}


class Skipped(NamedTuple):
    kind: str
    name: str
    reason: str


class Definition(NamedTuple):
    """templates/raw.py.j2 writes each kind."""

    name: str
    declared: Any  # what the model has of it
    type: Node | None = None
    parts: tuple[Any, ...] = ()  # the enumerators, the fields, or the parameters' types
    options: Mapping[str, object] = {}


class RawPlanner:
    """`handles` are the typedefs that classes wrap: they are addresses, whatever they point to."""

    def __init__(self, history: History, handles: Collection[str]) -> None:
        self._history, self._model, self._handles = history, history.model, handles
        self._layouts = Layouts(self._model)
        self._defined: set[tuple[str, str]] = set()
        self._bound_functions: set[str] = set()
        self._origins: dict[tuple[str, str], str] = {}
        model = self._model
        self._ordinary = {*model.function, *model.typedef, *model.constants}
        self._ordinary |= {each.name for each in model.variables}
        self._ordinary |= {each.name for each in model.macros if each.form == "alias"}
        self.macros, self.enums, self.records, self.functions, self.aliases = (
            list[Definition]() for _ in range(5)
        )
        self.types: list[Definition] = []  # typedefs and fields, each after those that it needs
        self.completions: list[Definition] = []  # of records that `_fields_` cannot describe
        self.variables: list[Definition] = []
        self.skipped: list[Skipped] = []
        self.clashes: list[str] = []  # C names that Python cannot tell apart
        for kind, declarations, bind in (
            ("enum", model.enums, self._enum),
            ("struct", model.records, self._record),
            ("typedef", model.typedefs, lambda each: self.ctype(Named("typedef", each.name))),
            ("function", model.functions, self._function),
            ("variable", model.variables, self._variable),
            ("macro", model.macros, self._macro),
        ):
            for each in declarations:
                try:
                    bind(each)  # type: ignore[arg-type]
                except Unbindable as reason:
                    self.skipped.append(Skipped(kind, each.name, str(reason)))

    def type_name(self, named: Named) -> str:
        """C keeps tags apart from other names; where two meet, the tag takes its keyword."""
        if named.kind == "typedef" or named.name not in self._ordinary:
            return self._name(named.name)
        is_union = named.kind == "record" and self._model.record[named.name].union
        word = "enum" if named.kind == "enum" else "union" if is_union else "struct"
        return self._claim(raw_name(f"{word}_{named.name}"), f"{word} {named.name}")

    def _name(self, c_name: str) -> str:
        return self._claim(raw_name(c_name), c_name)

    def _claim(self, name: str, origin: str, record: str = "") -> str:
        first = self._origins.setdefault((record, name), origin)
        if first != origin:
            self.clashes.append(f"{first} and {origin} would both be called {name!r} in raw")
        return name

    def ctype(self, ctype: CType) -> Node:
        """The ctypes type for a value of this type, once all that it needs is defined."""
        match ctype:
            case Builtin(builtin="void"):
                return constant(None)
            case Builtin(builtin=name) if name in BUILTIN_TYPES:
                return Name(BUILTIN_TYPES[name].ctype)
            case Array():
                return _array(self._held(ctype.of), ctype.length)
            case Pointer():
                return self._pointer(ctype.to)
            case Signature() if not ctype.variadic:
                parts = (ctype.returns, *ctype.takes)
                if not any(map(self._layouts.registers, parts)):
                    return call(Name("CFUNCTYPE"), *map(self._passed, parts))
            case Named(kind="record", name=name):
                self._layouts.arrangement(self._model.record[name])
                return Name(self.type_name(ctype))
            case Named(kind="typedef"):
                self._define_typedef(ctype)
                return Name(self.type_name(ctype))
            case Named():
                self.ctype(Builtin(self._model.enum[ctype.name].storage))
                return Name(self.type_name(ctype))
        raise Unbindable(f"ctypes has no {spell(ctype)}")

    def _held(self, ctype: CType) -> Node:
        """The type of a field or of an array's item: ctypes needs its own fields first."""
        resolved = self._model.resolve(ctype)
        if isinstance(resolved, Named) and resolved.kind == "record":
            self._define_fields(self._model.record[resolved.name])
        return self.ctype(ctype)

    def _passed(self, ctype: CType) -> Node:
        if words := self._layouts.registers(ctype):
            return call(Name("in_registers", "runtime"), self.ctype(ctype), *map(Name, words))
        found = self.ctype(ctype)
        return constant(None) if self._model.resolve(ctype) == Builtin("void") else found

    def _pointer(self, target: CType) -> Node:
        resolved = self._model.resolve(target)
        try:
            match resolved:
                case Builtin(builtin="void"):
                    return _ADDRESS
                case Builtin(builtin="char", const=True):
                    return Name("c_char_p")
                case Signature():
                    return self.ctype(target)
                case Named(kind="record", name=name):
                    struct = self.ctype(resolved)
                    return (
                        call(Name("POINTER"), struct)
                        if self._model.record[name].fields
                        else _ADDRESS
                    )
            return call(Name("POINTER"), self.ctype(target))
        except Unbindable:
            return _ADDRESS

    def _define_typedef(self, named: Named) -> None:
        if ("typedef", named.name) not in self._defined:
            target = self._model.typedef[named.name].type
            is_address = named.name in self._handles and isinstance(target, Pointer)
            value = _ADDRESS if is_address else self.ctype(target)
            if ("typedef", named.name) not in self._defined:
                self._defined.add(("typedef", named.name))
                self.types.append(Definition(self.type_name(named), named, value))

    def _define_fields(self, record: Record) -> None:
        pack, padding, _ = self._layouts.arrangement(record)
        if ("record", record.name) in self._defined or record.size is None:
            return
        self._defined.add(("record", record.name))
        name, whole = self.type_name(Named("record", record.name)), whole_fields(record)
        fields = [self._field(each, record) for each in whole]
        for index, size in sorted(padding.items(), reverse=True):
            filler = f"_padding{index}" if record.fields else "_empty"  # C++ gives it one byte
            fields.insert(index, (filler, _array(Name("c_ubyte"), size)))
        anonymous = [each.name for each in whole if each.anonymous]
        options = {"pack": pack, "anonymous": anonymous}
        self.types.append(Definition(name, record, None, tuple(fields), options))
        self._complete(name, record)

    def _complete(self, name: str, record: Record) -> None:
        bits, has_text, renamed = special_members(record, self._model)
        if bits or has_text or renamed:
            needed = bool(bits or has_text)
            self.completions.append(Definition(name, needed, None, renamed, {"bits": bits}))

    def _field(self, member: Field, record: Record) -> tuple[str, Node]:
        name = self._claim(field_name(member.name), f"{record.name}.{member.name}", record.name)
        return name, self._held(member.type) if member.size is None else _array(
            Name("c_ubyte"), member.size
        )

    def _record(self, record: Record) -> None:
        self._define_fields(record)
        _, padding, aligner = self._layouts.arrangement(record)
        own = [e for e in record.fields if e.bit_width is None or not e.anonymous]
        is_plain = not (padding or aligner) and len(whole_fields(record)) == len(record.fields)
        members = () if is_plain else tuple(field_name(each.name) for each in own)
        name = self.type_name(Named("record", record.name))
        self.records.append(Definition(name, record, Name(aligner) if aligner else None, members))

    def _enum(self, enum: Enum) -> None:
        storage, name = self.ctype(Builtin(enum.storage)), self.type_name(Named("enum", enum.name))
        enumerators = tuple(
            (self._name(each.name), each.value)
            for each in enum.enumerators
            # C sees the macro of this name.
            if getattr(self._model.macro.get(each.name), "form", "function-like") == "function-like"
        )
        self.enums.append(Definition(name, enum, storage, enumerators))

    def _function(self, function: Function) -> None:
        if function.linkage != "c":
            raise Unbindable(_LINKAGE_REASONS[function.linkage])
        takes = tuple(self._passed(each.type) for each in function.parameters)
        gives = self._passed(function.returns)
        options = {"symbol": function.symbol, "changed": self._history.has_changed(function.name)}
        options |= self._history.function_presence(function.name)._asdict()
        self._bound_functions.add(function.name)
        given = {key: value for key, value in options.items() if value}
        self.functions.append(Definition(self._name(function.name), function, gives, takes, given))

    def _variable(self, variable: Variable) -> None:
        if variable.linkage != "c":
            raise Unbindable(_LINKAGE_REASONS[variable.linkage])
        resolved = self._model.resolve(variable.type)
        is_open = isinstance(resolved, Array) and not resolved.length  # so C's name is its address
        ctype = self._held(
            Pointer(resolved.of) if isinstance(resolved, Array) and is_open else variable.type
        )
        if resolved == Builtin("void") or self._is_opaque(resolved):
            ctype, is_open = _ADDRESS, True
        name, symbol = self._name(variable.name), variable.symbol or variable.name
        self.variables.append(Definition(name, variable, ctype, (symbol, is_open)))

    def _is_opaque(self, ctype: CType) -> bool:
        is_record = isinstance(ctype, Named) and ctype.kind == "record"
        return is_record and self._model.record[ctype.name].size is None  # type: ignore[union-attr]

    def _macro(self, macro: Macro) -> None:
        if macro.form in _MACRO_REASONS:
            raise Unbindable(_MACRO_REASONS[macro.form])
        name, value = self._name(macro.name), macro.value
        if macro.form != "alias":
            self.macros.append(Definition(name, macro, constant(value)))
        elif value in self._bound_functions:
            self.aliases.append(Definition(name, macro, Name(raw_name(str(value)))))
        else:
            raise Unbindable(f"it stands for {value}, which is skipped")


def _array(item: Node, length: int) -> Node:
    return Syntax(ast.BinOp, (item, Syntax(ast.Mult), constant(length)))
