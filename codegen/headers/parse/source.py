"""A header, with all that clang needs to read it the same way on every machine."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clang import cindex

from ...problems import InputError, Place, Problem, error
from ...spec.schema import HeaderSpec
from . import libclang
from .system_headers import SYSTEM_HEADERS, TARGET

MAX_HEADER_BYTES = 64 << 20

# These files exist in clang's memory alone.
SYSTEM, STAND_INS, MAIN = "/<system>", "/<stand-in>", "/<main>/main.h"
_SEARCH_PATH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_MISSING_INCLUDE_HINT = "; give its folder with --headers, or list it under `stand_ins`"


class Source:
    def __init__(
        self, header: Path, folders: Sequence[Path], spec: HeaderSpec, *defines: str
    ) -> None:
        if header.stat().st_size > MAX_HEADER_BYTES:
            raise error(header, f"a header may have at most {MAX_HEADER_BYTES >> 20} MiB")
        self.header = header.resolve()
        self.spec = spec
        self._files = [(f"{SYSTEM}/{name}", text) for name, text in SYSTEM_HEADERS.items()]
        for name, text in spec.stand_ins.items():
            self._files.append((f"{STAND_INS}/{name}", f"#pragma once\n{text}\n"))
            # An include in quotes looks beside the header before it looks in any folder.
            if (beside := self.header.parent / name).is_file() and beside != self.header:
                self._files.append((str(beside), f"#include <{name}>\n"))
        standard = {"c": "-std=gnu17", "c++": "-std=gnu++17"}[spec.language]
        flags = [f"-x{spec.language}", standard, f"--target={TARGET}", "-nostdinc", "-w"]
        flags += ["-ferror-limit=0", "-fno-spell-checking"]
        flags += [word for define in (*spec.defines, *defines) for word in ("-D", define)]
        flags += [f"-I{folder}" for folder in (STAND_INS, SYSTEM)]
        flags += [f"-I{folder.resolve()}" for folder in folders]
        self._flags = list(map(os.fsencode, [*flags, "-include", str(self.header)]))

    def read(self) -> Any:
        """The header's declarations and macros. Any error is fatal."""
        unit = self._unit("", cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        if problems := errors(unit):
            raise InputError(map(self._explained, problems))
        return unit

    def followed_by(self, text: str) -> Any:
        """The header and then `text`, as the file MAIN."""
        return self._unit(text, 0)

    def _unit(self, text: str, options: int) -> Any:
        unit = cindex.TranslationUnit
        # An inline function's body may call any part of the system's library.
        options |= unit.PARSE_SKIP_FUNCTION_BODIES
        try:
            with _without_search_paths():
                return unit.from_source(MAIN, self._flags, [*self._files, (MAIN, text)], options)
        except cindex.TranslationUnitLoadError:
            raise error(self.header, "clang could not read this header") from None

    def _explained(self, problem: Problem) -> Problem:
        place, message = problem
        if place.file == MAIN:  # the header has ended in the middle of something
            place = Place(str(self.header), len(self.header.read_bytes().splitlines()))
        elif not place.file:
            place = Place(str(self.header), 1)
        return Problem(place, message + _MISSING_INCLUDE_HINT * message.endswith("file not found"))


def errors(unit: Any) -> list[Problem]:
    files, problems = libclang.Files(), []
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= cindex.Diagnostic.Error:
            pointer = ctypes.cast(diagnostic.ptr, ctypes.c_void_p)
            message = libclang.string("getDiagnosticSpelling", pointer).decode(errors="replace")
            problems.append(Problem(files.place_at(diagnostic.location), message))
    return problems


def is_on_disk(file: str) -> bool:
    return bool(file) and not file.startswith("/<")


@contextmanager
def _without_search_paths() -> Iterator[None]:
    """clang takes include folders from these variables, even with -nostdinc."""
    hidden = {name: os.environ.pop(name) for name in _SEARCH_PATH_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
