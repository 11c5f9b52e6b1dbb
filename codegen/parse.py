"""Headers to a model. This is the only module that imports clang."""

import ctypes
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from clang import cindex
from clang.cindex import CursorKind, TypeKind

from . import model as c
from .builtin_types import BUILTIN_TYPES
from .problems import InputError, Place, Problem, error
from .spec.schema import HeaderSpec
from .system_headers import SYSTEM_HEADERS, TARGET

MAX_HEADER_BYTES = 64 << 20

# These files exist in clang's memory alone.
_SYSTEM, _STAND_INS, _MAIN = "/<system>", "/<stand-in>", "/<main>/main.h"
_PROBE = "rocbind_probe_"
_RECORDS = (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.CLASS_DECL)
_TYPEDEFS = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
_ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY, TypeKind.VARIABLEARRAY)
_FUNCTIONS = (TypeKind.FUNCTIONPROTO, TypeKind.FUNCTIONNOPROTO)

Cursor = Any
Declaration = TypeVar("Declaration", c.Function, c.Record, c.Enum, c.Typedef, c.Macro, c.Enumerator)


def parse(
    header: Path, folders: Sequence[Path], spec: HeaderSpec, only: Collection[str] | None = None
) -> c.Model:
    """Read `header`, with includes from `folders`; of its functions, all or `only` some."""
    source = _Source(header, folders, spec)
    if not spec.beta:
        return _Reader(source, [], only).model()
    full = _Reader(source, [spec.beta], only).model()
    return _mark_beta(full, _Reader(source, [], only).model())


def read_integers(
    header: Path, folders: Sequence[Path], spec: HeaderSpec, macros: Sequence[str]
) -> tuple[int, ...] | None:
    """The values of these integer macros, or None unless the header defines them all."""
    values = _Source(header, folders, spec).evaluate([], macros)
    numbers = tuple(value for name in macros if isinstance(value := values.get(name), int))
    return numbers if len(numbers) == len(macros) else None


class _Source:
    """A header, with all that clang needs to read it."""

    def __init__(self, header: Path, folders: Sequence[Path], spec: HeaderSpec) -> None:
        if header.stat().st_size > MAX_HEADER_BYTES:
            raise error(header, f"a header may have at most {MAX_HEADER_BYTES >> 20} MiB")
        self.header = header.resolve()
        self.spec = spec
        self._files = [(f"{_SYSTEM}/{name}", text) for name, text in SYSTEM_HEADERS.items()]
        self._files += [
            (f"{_STAND_INS}/{name}", f"#pragma once\n{text}\n")
            for name, text in spec.stand_ins.items()
        ]
        standard = {"c": "-std=gnu17", "c++": "-std=gnu++17"}[spec.language]
        self._flags = [f"-x{spec.language}", standard, f"--target={TARGET}", "-nostdinc", "-w"]
        self._flags += ["-ferror-limit=0", *(f"-D{define}" for define in spec.defines)]
        self._flags += [f"-I{folder}" for folder in (_STAND_INS, _SYSTEM)]
        self._flags += [f"-I{folder.resolve()}" for folder in folders]
        self._flags += ["-include", str(self.header)]

    def unit(self, defines: Sequence[str], text: str = "") -> Any:
        unit = cindex.TranslationUnit
        try:
            return unit.from_source(
                _MAIN,
                [*self._flags, *(f"-D{define}" for define in defines)],
                [*self._files, (_MAIN, text)],
                unit.PARSE_DETAILED_PROCESSING_RECORD,
            )
        except cindex.TranslationUnitLoadError:
            raise error(self.header, "clang could not read this header") from None

    def errors(self, unit: Any) -> list[Problem]:
        problems = []
        for diagnostic in unit.diagnostics:
            if diagnostic.severity >= cindex.Diagnostic.Error:
                at = diagnostic.location
                place = Place(at.file.name, at.line) if at.file else Place(str(self.header), 1)
                problems.append(Problem(place, diagnostic.spelling))
        return problems

    def evaluate(
        self, defines: Sequence[str], macros: Sequence[str]
    ) -> dict[str, int | float | str]:
        """Have clang compute each macro; those that are no constants are left out."""
        if not macros:
            return {}
        auto = "__auto_type" if self.spec.language == "c" else "auto"
        lines = [f"static const {auto} {_PROBE}{name} = {name};" for name in macros]
        lines += [  # a pointer constant has a value only as an integer
            f"static const long {_PROBE}{name}_address = (long)({name});" for name in macros
        ]
        unit = self.unit(defines, "\n".join(lines))
        failed = {each.place.line for each in self.errors(unit) if each.place.file == _MAIN}
        values: dict[str, int | float | str] = {}
        for cursor in unit.cursor.get_children():
            is_probe = cursor.kind == CursorKind.VAR_DECL and cursor.spelling.startswith(_PROBE)
            if is_probe and cursor.location.line not in failed:
                value = _constant(cursor)
                if value is not None:
                    values.setdefault(macros[(cursor.location.line - 1) % len(macros)], value)
        return values


@cache
def _clang(name: str, returns: Any, takes: Any) -> Any:
    """A function of libclang that its Python bindings leave out."""
    return ctypes.CFUNCTYPE(returns, takes)((name, cindex.conf.lib))


def _constant(variable: Cursor) -> int | float | str | None:
    result = _clang("clang_Cursor_Evaluate", ctypes.c_void_p, cindex.Cursor)(variable)
    if not result:
        return None

    def read(name: str, returns: Any) -> Any:
        return _clang(f"clang_EvalResult_{name}", returns, ctypes.c_void_p)(result)

    value: int | float | str | None = None
    match read("getKind", ctypes.c_int):
        case 1 if read("isUnsignedInt", ctypes.c_uint):
            value = read("getAsUnsigned", ctypes.c_ulonglong)
        case 1:
            value = read("getAsLongLong", ctypes.c_longlong)
        case 2:
            value = read("getAsDouble", ctypes.c_double)
        case 4:
            value = read("getAsStr", ctypes.c_char_p).decode(errors="replace")
    read("dispose", None)
    return value


def _top_level(cursor: Cursor) -> Iterator[Cursor]:
    for child in cursor.get_children():
        if child.kind in (CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL):
            yield from _top_level(child)
        else:
            yield child


class _Reader:
    """Collects a header's own declarations, and the types of other headers that they reach."""

    def __init__(self, source: _Source, defines: list[str], only: Collection[str] | None) -> None:
        self._source, self._defines, self._only = source, defines, only
        self._functions: dict[str, c.Function] = {}
        self._records: dict[str, c.Record] = {}
        self._enums: dict[str, c.Enum] = {}
        self._typedefs: dict[str, c.Typedef] = {}
        self._variables: dict[str, c.Parameter] = {}
        self._macro_cursors: dict[str, Cursor] = {}
        self._names: dict[tuple[str, int], str] = {}
        self._owned_files: dict[str, bool] = {}

    def model(self) -> c.Model:
        unit = self._source.unit(self._defines)
        if problems := self._source.errors(unit):
            raise InputError(problems)
        for cursor in _top_level(unit.cursor):
            if self._is_wanted(cursor):
                self._declare(cursor)
        return c.Model(
            _by_name(self._functions),
            _by_name(self._records),
            _by_name(self._enums),
            _by_name(self._typedefs),
            _by_name(self._macros()),
            tuple(self._variables[name] for name in sorted(self._variables)),
        )

    def _is_wanted(self, cursor: Cursor) -> bool:
        file = cursor.location.file
        if file is None or cursor.kind == CursorKind.MACRO_INSTANTIATION:
            return False
        if cursor.spelling in self._source.spec.also:
            return True
        if self._only is not None:
            return cursor.spelling in self._only
        path = file.name
        if path not in self._owned_files:
            self._owned_files[path] = not path.startswith("/<") and (
                os.path.samefile(path, self._source.header)
                or any(fnmatchcase(path, f"*/{own}") for own in self._source.spec.own)
            )
        return self._owned_files[path]

    def _declare(self, cursor: Cursor) -> None:
        if cursor.kind == CursorKind.FUNCTION_DECL:
            function = self._function(cursor)
            # A C++ overload must not hide the C function of the same name.
            if function.linkage == "c" or function.name not in self._functions:
                self._functions[function.name] = function
        elif cursor.kind == CursorKind.MACRO_DEFINITION:
            self._macro_cursors[cursor.spelling] = cursor
        elif cursor.kind == CursorKind.VAR_DECL:
            self._variables[cursor.spelling] = c.Parameter(cursor.spelling, self._type(cursor.type))
        elif cursor.kind in _TYPEDEFS:
            self._typedef(cursor)
        elif cursor.kind == CursorKind.ENUM_DECL:
            self._enum(cursor)
        elif cursor.kind in _RECORDS and cursor.spelling.isidentifier():
            self._record(cursor, "")

    def _function(self, cursor: Cursor) -> c.Function:
        parameters = tuple(
            c.Parameter(each.spelling or f"arg{index}", self._parameter_type(each.type))
            for index, each in enumerate(cursor.get_arguments())
        )
        symbol = cursor.mangled_name
        linkage: Literal["c", "c++", "inline"] = "c++" if symbol.startswith("_Z") else "c"
        if cursor.is_definition() or cursor.storage_class == cindex.StorageClass.STATIC:
            linkage = "inline"
        return c.Function(
            cursor.spelling,
            self._type(cursor.result_type),
            parameters,
            self._is_variadic(cursor.type.get_canonical()),
            linkage,
            symbol if linkage == "c" and symbol != cursor.spelling else "",
        )

    @staticmethod
    def _is_variadic(function: Any) -> bool:
        return bool(function.kind == TypeKind.FUNCTIONPROTO and function.is_function_variadic())

    def _parameter_type(self, ctype: Any) -> c.CType:
        """The type that a caller sees: arrays decay, and an outer `const` means nothing."""
        canonical = ctype.get_canonical()
        if canonical.kind in _ARRAYS:
            array = ctype if ctype.kind in _ARRAYS else canonical
            element = self._type(array.element_type)
            return c.Pointer(replace(element, const=canonical.is_const_qualified()))
        if canonical.kind in _FUNCTIONS:
            return c.Pointer(self._type(ctype))
        return replace(self._type(ctype), const=False)

    def _type(self, ctype: Any, nested_name: str = "") -> c.CType:
        bare = self._bare_type(ctype, nested_name)
        return replace(bare, const=True) if ctype.is_const_qualified() else bare

    def _bare_type(self, ctype: Any, nested_name: str) -> c.CType:
        kind = ctype.kind
        if kind == TypeKind.ELABORATED:
            return self._bare_type(ctype.get_named_type(), nested_name)
        if kind == TypeKind.TYPEDEF:
            return self._typedef(ctype.get_declaration())
        if kind == TypeKind.POINTER:
            return c.Pointer(self._type(ctype.get_pointee(), nested_name))
        if kind in _ARRAYS:
            length = max(ctype.get_array_size(), 0)
            return c.Array(self._type(ctype.element_type, nested_name), length)
        if kind in _FUNCTIONS:
            takes = ctype.argument_types() if kind == TypeKind.FUNCTIONPROTO else ()
            return c.Signature(
                self._type(ctype.get_result()),
                tuple(self._parameter_type(each) for each in takes),
                self._is_variadic(ctype),
            )
        if kind == TypeKind.RECORD:
            return self._record(ctype.get_declaration(), nested_name)
        if kind == TypeKind.ENUM:
            return self._enum(ctype.get_declaration())
        if kind != ctype.get_canonical().kind:
            return self._bare_type(ctype.get_canonical(), nested_name)
        return c.Builtin(_builtin_name(ctype))

    def _typedef(self, cursor: Cursor) -> c.CType:
        name, underlying = cursor.spelling, cursor.underlying_typedef_type
        if _is_system(cursor):
            return c.Builtin(name) if name in BUILTIN_TYPES else self._type(underlying)
        if name not in self._typedefs:
            target = self._type(underlying, f"{name}_target")
            if isinstance(target, c.Named) and target.name == name:
                return target
            self._typedefs[name] = c.Typedef(name, target)
        return c.Named("typedef", name)

    def _enum(self, cursor: Cursor) -> c.CType:
        cursor = cursor.get_definition() or cursor
        members = [each for each in cursor.get_children() if each.kind.is_declaration()]
        name = cursor.spelling
        if not name.isidentifier():  # clang's name for it holds a path
            name = f"enum_{members[0].spelling if members else 'empty'}"
        if name not in self._enums:
            enumerators = [c.Enumerator(each.spelling, each.enum_value) for each in members]
            storage = _builtin_name(cursor.enum_type.get_canonical())
            self._enums[name] = c.Enum(name, storage, tuple(enumerators))
        return c.Named("enum", name)

    def _record(self, cursor: Cursor, nested_name: str) -> c.CType:
        if _is_system(cursor):
            return c.Builtin(cursor.spelling)
        cursor = cursor.get_definition() or cursor
        identity = (cursor.get_usr(), cursor.hash)
        if identity in self._names:
            return c.Named("record", self._names[identity])
        naming: Literal["tag", "typedef", "nested"] = "nested"
        name = nested_name or "unnamed"
        if cursor.spelling.isidentifier():
            name = cursor.spelling
            naming = "typedef" if "@SA@" in identity[0] or "@UA@" in identity[0] else "tag"
        self._names[identity] = name
        record = c.Record(name, cursor.kind == CursorKind.UNION_DECL, naming=naming)
        if cursor.is_definition():
            fields = tuple(
                self._field(field, index, name)
                for index, field in enumerate(cursor.type.get_fields())
            )
            size, alignment = cursor.type.get_size(), cursor.type.get_align()
            record = replace(record, size=size, alignment=alignment, fields=fields)
        self._records[name] = record
        return c.Named("record", name)

    def _field(self, field: Cursor, index: int, record: str) -> c.Field:
        anonymous = not field.spelling.isidentifier()
        name = f"_anonymous{index}" if anonymous else field.spelling
        return c.Field(
            name,
            self._type(field.type, f"{record}_{name.lstrip('_')}"),
            field.get_field_offsetof(),
            field.get_bitfield_width() if field.is_bitfield() else None,
            anonymous,
        )

    def _macros(self) -> dict[str, c.Macro]:
        is_function_like = _clang("clang_Cursor_isMacroFunctionLike", ctypes.c_uint, cindex.Cursor)
        macros, expressions = {}, []
        for name, cursor in self._macro_cursors.items():
            body = [
                token.spelling if token.kind != cindex.TokenKind.LITERAL else "0"
                for token in cursor.get_tokens()
                if token.kind != cindex.TokenKind.COMMENT
            ][1:]
            if is_function_like(cursor):
                macros[name] = c.Macro(name, "function-like")
            elif not body:
                macros[name] = c.Macro(name, "empty")
            elif len(body) == 1 and body[0] in self._functions:
                macros[name] = c.Macro(name, "alias", body[0])
            else:
                macros[name] = c.Macro(name, "other")
                # Anything else could derail the parse of the probes that follow it.
                if body.count("(") == body.count(")") and not {";", "{", "}", "["} & set(body):
                    expressions.append(name)
        for name, value in self._source.evaluate(self._defines, expressions).items():
            macros[name] = c.Macro(name, "constant", value)
        return macros


def _is_system(cursor: Cursor) -> bool:
    file = cursor.location.file
    return file is None or file.name.startswith(_SYSTEM)


def _builtin_name(ctype: Any) -> str:
    words = [word for word in ctype.spelling.split() if word not in ("const", "volatile")]
    return " ".join(words).replace("_Bool", "bool")


def _by_name(declarations: dict[str, Declaration]) -> tuple[Declaration, ...]:
    return tuple(declarations[name] for name in sorted(declarations))


def _mark_beta(full: c.Model, stable: c.Model) -> c.Model:
    def mark(
        every: tuple[Declaration, ...], kept: tuple[Declaration, ...]
    ) -> tuple[Declaration, ...]:
        names = {each.name for each in kept}
        return tuple(replace(each, beta=each.name not in names) for each in every)

    stable_enumerators = tuple(each for enum in stable.enums for each in enum.enumerators)
    return replace(
        full,
        functions=mark(full.functions, stable.functions),
        records=mark(full.records, stable.records),
        enums=tuple(
            replace(enum, enumerators=mark(enum.enumerators, stable_enumerators))
            for enum in mark(full.enums, stable.enums)
        ),
        typedefs=mark(full.typedefs, stable.typedefs),
        macros=mark(full.macros, stable.macros),
    )
