"""Works out a generated module's imports from the names that its code uses."""

import re
import symtable
from collections.abc import Container, Iterator, Mapping

from ..model.builtin_types import BUILTIN_TYPES

WIDTH = 100
_STANDARD = {
    "collections.abc": ["Callable", "Mapping", "Sequence"],
    "ctypes": [
        *("CFUNCTYPE", "POINTER", "Structure", "Union", "byref", "c_char_p", "c_void_p"),
        *(each.ctype for each in BUILTIN_TYPES.values()),
    ],
    "functools": ["lru_cache"],
    "os": ["PathLike", "environ"],
    "typing": ["Any", "NamedTuple", "Self", "overload"],
}
_RUNTIME = {
    "rocbind.errors": ["Error"],
    "rocbind.runtime": [
        "attributes",
        "buffers",
        "callbacks",
        "check",
        "marshal",
        "messagepack",
        "shapes",
        "streams",
    ],
    "rocbind.runtime.arrays": ["NULL", "ArrayLike", "Buffer", "Layout", "layout_of"],
    "rocbind.runtime.calls": ["Call", "Context", "Launch", "preparable"],
    "rocbind.runtime.entries": ["Entries"],
    "rocbind.runtime.enums": ["HISTORIES", "ElementTypes", "Enum", "Flags", "History"],
    "rocbind.runtime.lifetime": ["Descriptor", "fact"],
    "rocbind.runtime.operands": ["ArrayDescriptor", "Described", "Operand"],
    "rocbind.runtime.streams": ["StreamLike"],
    "rocbind.runtime.values": ["ValueDescriptor"],
}
_OWN = {".": ["raw"], "._library": ["library"]}

HOMES = {name: module for module, names in (_STANDARD | _RUNTIME | _OWN).items() for name in names}
RUNTIME_NAMES = {*HOMES, "ELEMENT_TYPES"}
# Code for a library with no `platform` uses none of these, so its own classes may have the names.
DEVICE_NAMES = {"ArrayDescriptor", "Buffer", "Call", "Context", "Launch", "Layout", "Operand"}


def used_names(code: str, among: Container[str]) -> set[str]:
    """Those of these global names that code reads but does not define."""

    def tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
        yield table
        for child in table.get_children():
            yield from tables(child)

    module, used = symtable.symtable(code, "generated", "exec"), set[str]()
    for table in tables(module):
        new = [name for name in table.get_identifiers() if name in among and name not in used]
        used.update(name for name in new if table.lookup(name).is_global())
    at_top = used.intersection(module.get_identifiers())
    return used - {name for name in at_top if module.lookup(name).is_assigned()}


def import_groups(names: set[str], homes: Mapping[str, str], indent: int = 0) -> list[list[str]]:
    """The statements that import these names: standard, rocbind's, and the package's own."""
    by_module: dict[str, list[str]] = {}
    for name in sorted(names & homes.keys(), key=import_order):
        by_module.setdefault(homes[name], []).append(name)
    groups: list[list[str]] = [[], [], []]
    for module, imported in sorted(by_module.items()):
        group = 2 if module.startswith(".") else int(module.startswith("rocbind"))
        groups[group].append(_statement(module, imported, indent))
    return [group for group in groups if group]


def export_order(name: str) -> tuple[int, list[object]]:
    kind = 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2
    return kind, _natural(name)


def import_order(name: str) -> tuple[int, list[object]]:
    return export_order(name)[0], _natural(name.lower())


def _natural(name: str) -> list[object]:
    """A key that sorts numbers within names by value."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def _statement(module: str, names: list[str], indent: int) -> str:
    line = f"from {module} import {', '.join(names)}"
    if 4 * indent + len(line) <= WIDTH:
        return line
    return "\n".join([f"from {module} import (", *(f"    {name}," for name in names), ")"])
