"""What drafting a spec needs to know of a header, and a model does not keep."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clang.cindex import CursorKind

from ...spec.schema import HeaderSpec
from . import libclang
from .source import Source, is_on_disk
from .types import ARRAYS


@dataclass
class HeaderFile:
    functions: list[str] = field(default_factory=list)
    other_names: list[str] = field(default_factory=list)
    quoted: bool = False  # some file includes it with quotes


@dataclass
class Survey:
    files: dict[Path, HeaderFile]  # the header and all that it includes, but for stand-ins
    arrays: set[tuple[str, int]]  # parameters declared with brackets: function and position


def survey(header: Path, folders: Sequence[Path], spec: HeaderSpec) -> Survey:
    source, places = Source(header, folders, spec), libclang.Files()
    files = {str(source.header): HeaderFile()}
    arrays = set()
    for cursor in libclang.top_level(source.read().cursor):
        file = places.place(cursor).file
        if not is_on_disk(file):
            continue
        found, name = files.setdefault(file, HeaderFile()), libclang.name_of(cursor)
        if cursor._kind_id == CursorKind.FUNCTION_DECL.value:
            found.functions.append(name)
            types = (each.type.get_canonical() for each in cursor.get_arguments())
            arrays |= {(name, at) for at, each in enumerate(types) if each._kind_id in ARRAYS}
        elif cursor._kind_id == CursorKind.INCLUSION_DIRECTIVE.value:
            included = cursor.get_included_file().name
            if is_on_disk(included) and list(cursor.get_tokens())[-1].spelling.endswith('"'):
                files.setdefault(os.path.normpath(included), HeaderFile()).quoted = True
        elif name.isidentifier():
            found.other_names.append(name)
    return Survey({Path(name): each for name, each in files.items()}, arrays)
