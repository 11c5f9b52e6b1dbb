"""A header, with all that clang needs to read it as this machine's compiler would."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clang import cindex

from ...problems import InputError, Place, Problem, error
from ...spec.schema import HeaderSpec
from . import libclang, system_headers

MAX_HEADER_BYTES = 64 << 20

# These files exist in clang's memory alone.
PREDEFINED, STAND_INS, MAIN = "/<compiler>/macros.h", "/<stand-in>", "/<main>/main.h"
_MISSING_INCLUDE_HINT = "; give its folder with --headers, or list it under `stand_ins`"
_NO_COMPILER_HINT = "; no C compiler was found here, and the system's headers come with one"


class Source:
    def __init__(
        self, header: Path, folders: Sequence[Path], spec: HeaderSpec, *defines: str
    ) -> None:
        if header.stat().st_size > MAX_HEADER_BYTES:
            raise error(header, f"a header may have at most {MAX_HEADER_BYTES >> 20} MiB")
        self.header = header.resolve()
        self.spec = spec
        self._files: list[tuple[str, str]] = []
        for name, text in spec.stand_ins.items():
            self._files.append((f"{STAND_INS}/{name}", f"#pragma once\n{text}\n"))
            # An include in quotes looks beside the header before it looks in any folder.
            if (beside := self.header.parent / name).is_file() and beside != self.header:
                self._files.append((str(beside), f"#include <{name}>\n"))
        standard = f"-std={system_headers.STANDARDS[spec.language]}"
        flags = [f"-x{spec.language}", standard, f"--target={system_headers.TARGET}", "-nostdinc"]
        flags += ["-Wno-everything", "-Wunknown-attributes"]
        if macros := system_headers.predefined(spec.language):
            self._files.append((PREDEFINED, macros))
            flags += [*["-undef"] * (spec.language == "c"), "-imacros", PREDEFINED]
        flags += ["-ferror-limit=0", "-fno-spell-checking"]
        flags += [word for define in (*spec.defines, *defines) for word in ("-D", define)]
        system = system_headers.folders(spec.language)
        for folder in STAND_INS, *(str(each.resolve()) for each in folders):
            # C code would not name these with -I, and linux/limits.h must not pass for limits.h.
            is_inner = "/" in spec.include and folder == str(self.header.parent)
            is_late = is_inner or folder.startswith(tuple(f"{each}/" for each in system))
            flags += ["-idirafter" if is_late and folder not in system else "-I", folder]
        flags += [f"-isystem{folder}" for folder in system]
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
        hint = _MISSING_INCLUDE_HINT if system_headers.folders("c") else _NO_COMPILER_HINT
        return Problem(place, message + hint * message.endswith("file not found"))

    def is_standard(self, file: str) -> bool:
        """Whether it is built in, or a header of the compiler or of the C library."""
        language = self.spec.language
        return not file or (file != str(self.header) and system_headers.is_standard(file, language))


def errors(unit: Any) -> list[Problem]:
    files, problems = libclang.Files(), []
    for diagnostic in unit.diagnostics:
        pointer = ctypes.cast(diagnostic.ptr, ctypes.c_void_p)
        message = libclang.string("getDiagnosticSpelling", pointer).decode(errors="replace")
        if "scalar_storage_order" in message:  # which GCC obeys, and clang ignores
            message = "fields with a byte order of their own cannot be bound"
        elif diagnostic.severity < cindex.Diagnostic.Error:
            continue
        problems.append(Problem(files.place_at(diagnostic.location), message))
    return problems


def is_on_disk(file: str) -> bool:
    return bool(file) and not file.startswith("/<")


@contextmanager
def _without_search_paths() -> Iterator[None]:
    """clang takes include folders from these variables, even with -nostdinc."""
    names = system_headers.SEARCH_PATH_VARIABLES
    hidden = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
