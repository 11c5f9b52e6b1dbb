"""The raw layer: the whole header as ctypes, under its C names."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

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
    spell,
)
from ..model.builtin_types import BUILTIN_TYPES
from ..model.history import History
from .layouts import Layouts, Unbindable
from .names import field_name, raw_name

_MACRO_REASONS = {
    "empty": "it has no value",
    "function-like": "it takes arguments",
    "other": "it is not a constant",
}
_LINKAGE_REASONS = {
    "inline": "it is defined in the header, so the library does not export it",
    "c++": "it has C++ linkage",
}


class Skipped(NamedTuple):
    kind: str
    name: str
    reason: str


class RawEnum(NamedTuple):
    beta: bool
    lines: list[str]


class RawRecord(NamedTuple):
    name: str
    base: str
    summary: str


@dataclass
class RawPlan:
    macros: list[str] = field(default_factory=list)
    enums: list[RawEnum] = field(default_factory=list)
    records: list[RawRecord] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)  # each after those that it needs
    functions: list[tuple[str, bool]] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    clashes: list[str] = field(default_factory=list)  # C names that Python cannot tell apart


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
        self._ordinary |= {each.name for each in model.macros if each.form == "alias"}
        self.plan = RawPlan()
        for kind, declarations, bind in (
            ("enum", model.enums, self._enum),
            ("struct", model.records, self._record),
            ("typedef", model.typedefs, lambda each: self.ctype(Named("typedef", each.name))),
            ("function", model.functions, self._function),
            ("macro", model.macros, self._macro),
        ):
            for each in declarations:
                try:
                    bind(each)  # type: ignore[arg-type]
                except Unbindable as reason:
                    self.plan.skipped.append(Skipped(kind, each.name, str(reason)))
        self.plan.skipped += [
            Skipped("variable", each.name, "variables are not bound") for each in model.variables
        ]

    def type_name(self, named: Named) -> str:
        """C keeps tags apart from other names; where two meet, the tag takes its keyword."""
        if named.kind == "typedef" or named.name not in self._ordinary:
            return self._name(named.name)
        is_union = named.kind == "record" and self._model.record[named.name].union
        keyword = "enum" if named.kind == "enum" else "union" if is_union else "struct"
        return self._claim(raw_name(f"{keyword}_{named.name}"), f"{keyword} {named.name}")

    def _name(self, c_name: str) -> str:
        return self._claim(raw_name(c_name), c_name)

    def _claim(self, name: str, origin: str, record: str = "") -> str:
        first = self._origins.setdefault((record, name), origin)
        if first != origin:
            self.plan.clashes.append(f"{first} and {origin} would both be called {name!r} in raw")
        return name

    def ctype(self, ctype: CType) -> str:
        """The ctypes expression for a value of this type, once all that it needs is defined."""
        match ctype:
            case Builtin(builtin="void"):
                return "None"
            case Builtin(builtin=name) if name in BUILTIN_TYPES:
                return BUILTIN_TYPES[name].ctype
            case Array():
                return f"{self._held(ctype.of)} * {ctype.length}"
            case Pointer():
                return self._pointer(ctype.to)
            case Signature() if not ctype.variadic:
                parts = (ctype.returns, *ctype.takes)
                if not any(map(self._layouts.registers, parts)):
                    return f"CFUNCTYPE({', '.join(map(self._passed, parts))})"
            case Named(kind="record", name=name):
                self._layouts.arrangement(self._model.record[name])
                return self.type_name(ctype)
            case Named(kind="typedef"):
                self._define_typedef(ctype)
                return self.type_name(ctype)
            case Named():
                self.ctype(Builtin(self._model.enum[ctype.name].storage))
                return self.type_name(ctype)
        raise Unbindable(f"ctypes has no {spell(ctype)}")

    def _held(self, ctype: CType) -> str:
        """The type of a field or of an array's item: ctypes needs its own fields first."""
        resolved = self._model.resolve(ctype)
        if isinstance(resolved, Named) and resolved.kind == "record":
            self._define_fields(self._model.record[resolved.name])
        return self.ctype(ctype)

    def _passed(self, ctype: CType) -> str:
        if words := self._layouts.registers(ctype):
            return f"_in_registers({', '.join([self.ctype(ctype), *words])})"
        expression = self.ctype(ctype)
        return "None" if self._model.resolve(ctype) == Builtin("void") else expression

    def _pointer(self, target: CType) -> str:
        resolved = self._model.resolve(target)
        try:
            match resolved:
                case Builtin(builtin="void"):
                    return "c_void_p"
                case Builtin(builtin="char", const=True):
                    return "c_char_p"
                case Signature():
                    return self.ctype(target)
                case Named(kind="record", name=name):
                    record = self._model.record[name]
                    self._layouts.arrangement(record)
                    return f"POINTER({self.type_name(resolved)})" if record.fields else "c_void_p"
            return f"POINTER({self.ctype(target)})"
        except Unbindable:
            return "c_void_p"

    def _define_typedef(self, named: Named) -> None:
        if ("typedef", named.name) not in self._defined:
            target = self._model.typedef[named.name].type
            is_address = named.name in self._handles and isinstance(target, Pointer)
            value = "c_void_p" if is_address else self.ctype(target)
            if ("typedef", named.name) not in self._defined:
                self._defined.add(("typedef", named.name))
                self.plan.definitions.append(f"{self.type_name(named)} = {value}")

    def _define_fields(self, record: Record) -> None:
        pack, padding, aligner = self._layouts.arrangement(record)
        if ("record", record.name) in self._defined or not record.size:
            return
        self._defined.add(("record", record.name))
        name = self.type_name(Named("record", record.name))
        fields = [self._field(each, record) for each in record.fields]
        for index, size in sorted(padding.items(), reverse=True):
            filler = f"_padding{index}" if record.fields else "_empty"  # C++ gives it one byte
            fields.insert(index, (filler, f"c_char * {size}"))
        fields += [("_alignment", f"{aligner} * 0")] * bool(aligner)
        lines = self.plan.definitions
        if pack:
            lines += [f"{name}._pack_ = {pack}", f"{name}._layout_ = 'ms'"]
        if anonymous := [each.name for each in record.fields if each.anonymous]:
            lines.append(f"{name}._anonymous_ = {anonymous!r}")
        lines.append(f"{name}._fields_ = [{', '.join(f'({a!r}, {b})' for a, b in fields)}]")
        lines += [
            f"setattr({name}, {each.name!r}, {name}.{field_name(each.name)})"
            for each in record.fields
            if field_name(each.name) != each.name
        ]

    def _field(self, member: Field, record: Record) -> tuple[str, str]:
        name = self._claim(field_name(member.name), f"{record.name}.{member.name}", record.name)
        return name, self._held(member.type) if member.size is None else f"c_ubyte * {member.size}"

    def _record(self, record: Record) -> None:
        self._define_fields(record)
        summary = f"{record.size} bytes." if record.fields else "Opaque."
        name = self.type_name(Named("record", record.name))
        self.plan.records.append(RawRecord(name, "Union" if record.union else "Structure", summary))

    def _enum(self, enum: Enum) -> None:
        storage = self.ctype(Builtin(enum.storage))
        lines = [f"{self.type_name(Named('enum', enum.name))} = {storage}"]
        lines += [f"{self._name(each.name)} = {each.value}" for each in enum.enumerators]
        self.plan.enums.append(RawEnum(enum.beta, lines))

    def _function(self, function: Function) -> None:
        if function.linkage != "c":
            raise Unbindable(_LINKAGE_REASONS[function.linkage])
        argtypes = ", ".join(self._passed(each.type) for each in function.parameters)
        arguments = [repr(function.name), self._passed(function.returns), f"[{argtypes}]"]
        options = {"symbol": function.symbol, "changed": self._history.has_changed(function.name)}
        options |= self._history.function_presence(function.name)._asdict()
        arguments += [f"{key}={value!r}" for key, value in options.items() if value]
        self._bound_functions.add(function.name)
        line = f"{self._name(function.name)} = _library.function({', '.join(arguments)})"
        self.plan.functions.append((line, function.beta))

    def _macro(self, macro: Macro) -> None:
        if macro.form in _MACRO_REASONS:
            raise Unbindable(_MACRO_REASONS[macro.form])
        name, value = self._name(macro.name), macro.value
        if macro.form == "alias":
            if value not in self._bound_functions:
                raise Unbindable(f"it stands for {value}, which is skipped")
            self.plan.aliases.append(f"{name} = {raw_name(str(value))}")
        elif isinstance(value, float) and not math.isfinite(value):
            self.plan.macros.append(f"{name} = float('{value}')")
        else:
            self.plan.macros.append(f"{name} = {value!r}")
