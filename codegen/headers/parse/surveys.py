"""What drafting a spec needs to know of a header, and a model does not keep."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clang.cindex import CursorKind

from ...problems import Problem
from ...spec.schema import HeaderSpec
from . import libclang, system_headers
from .source import Source, is_on_disk
from .types import ARRAYS


@dataclass
class HeaderFile:
    functions: list[str] = field(default_factory=list)
    other_names: list[str] = field(default_factory=list)
    quoted: bool = False  # some file includes it with quotes
    quoted_by_it: bool = False  # the header itself does


@dataclass
class Survey:
    files: dict[
        Path, HeaderFile
    ]  # the header and all that it includes, but for stand-ins and C's own
    arrays: set[tuple[str, int]]  # parameters declared with brackets: function and position


def survey(header: Path, folders: Sequence[Path], spec: HeaderSpec) -> Survey:
    source, places = Source(header, folders, spec), libclang.Files()
    files = {str(source.header): HeaderFile()}
    arrays = set()
    for cursor in libclang.top_level(source.read().cursor):
        file = places.place(cursor).file
        if not is_on_disk(file) or source.is_standard(file):
            continue
        found, name = files.setdefault(file, HeaderFile()), libclang.name_of(cursor)
        if cursor._kind_id == CursorKind.FUNCTION_DECL.value:
            found.functions.append(name)
            types = (each.type.get_canonical() for each in cursor.get_arguments())
            arrays |= {(name, at) for at, each in enumerate(types) if each._kind_id in ARRAYS}
        elif cursor._kind_id == CursorKind.INCLUSION_DIRECTIVE.value:
            included = os.path.normpath(cursor.get_included_file().name)
            is_quoted = list(cursor.get_tokens())[-1].spelling.endswith('"')
            if is_quoted and is_on_disk(included) and not source.is_standard(included):
                other = files.setdefault(included, HeaderFile())
                other.quoted, other.quoted_by_it = (
                    True,
                    other.quoted_by_it or file == str(source.header),
                )
        elif name.isidentifier():
            found.other_names.append(name)
    return Survey({Path(name): each for name, each in files.items()}, arrays)


def installed_includes(header: Path, folders: Sequence[Path], spec: HeaderSpec) -> list[Problem]:
    """Each include that found another library's installed header, as if it had found none."""
    found, places = [], libclang.Files()
    for cursor in libclang.top_level(Source(header, folders, spec).read().cursor):
        if cursor._kind_id == CursorKind.INCLUSION_DIRECTIVE.value:
            name, file = libclang.name_of(cursor), os.path.normpath(cursor.get_included_file().name)
            if system_headers.is_of_a_library(name, file, spec.language):
                found.append(Problem(places.place(cursor), f"'{name}' file not found"))
    return found
