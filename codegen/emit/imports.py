"""Works out a generated module's imports from the names that its code uses."""

import ast
import symtable
from collections.abc import Container, Iterator

from ..model.builtin_types import BUILTIN_TYPES
from ..spec.rules import RuleFile

_STANDARD = {
    "collections.abc": ["Callable", "Mapping", "Sequence"],
    "ctypes": [
        *("CFUNCTYPE", "POINTER", "Structure", "Union", "byref", "c_char_p", "c_void_p", "sizeof"),
        *(each.ctype for each in BUILTIN_TYPES.values()),
    ],
    "functools": ["lru_cache"],
    "os": ["PathLike"],
    "typing": ["Any", "NamedTuple", "Self", "overload"],
    ".": ["raw"],
    "._library": ["library"],
}
# The statement that imports each name.
IMPORTS = {e: f"from {module} import {e}" for module, names in _STANDARD.items() for e in names} | {
    "_builtins": "import builtins as _builtins",
    "_os": "import os as _os",
    "_library": "from ._library import library as _library",
    "_rt": "from rocbind.runtime import packages as _rt",
    "_cuda": "from rocbind import cudart as _cuda",
    "_cuda_driver": "from rocbind import cudadriver as _cuda_driver",
    "_rocm": "from rocbind import hip as _rocm",
}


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


def own_imports(file: RuleFile) -> Iterator[tuple[ast.ImportFrom, str]]:
    """What a file of rules takes from its package: names that it exports, or its modules."""
    for each in ast.walk(file.tree):
        if isinstance(each, ast.ImportFrom) and each.level == 1:
            names = [each.module] if each.module else [alias.name for alias in each.names]
            yield from ((each, name) for name in names)
