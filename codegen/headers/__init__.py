"""Finds a library's header in what the user points to, and reads it as a release."""

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import interrupts
from ..model.releases import Release
from ..problems import error
from ..spec.load import Spec
from . import parse

INSTALLED = "installed"
UNSTORED = "unreleased"

# Where an include folder lies in an install or a source checkout.
INCLUDE_FOLDERS = ("", "include", "*/include", "projects/*/include", "projects/*/*/include")


class Headers(NamedTuple):
    header: Path
    folders: list[Path]


def locate(spec: Spec, sources: Sequence[str]) -> Headers | None:
    """The first header that the sources hold. All of them are searched for its includes."""
    include = Path(spec.library.header.include)
    header, folders = None, []
    for path in (each for source in sources for each in _expand(spec, source)):
        if path.is_file():
            header = header or path
            folders += list(path.resolve().parents)[: len(include.parts)]
            continue
        candidates = [folder for pattern in INCLUDE_FOLDERS for folder in _glob(path, pattern)]
        holding = [folder for folder in candidates if (folder / include).is_file()]
        if holding:
            header = header or holding[0] / include
        elif (path / include.name).is_file():
            header = header or path / include.name
        folders += [*holding[:1], path, *_glob(path, "include")]
    return Headers(header, list(dict.fromkeys(folders))) if header else None


def require(spec: Spec, sources: Sequence[str], others: Sequence[str] = ()) -> Headers:
    """The header must be in `sources`; what it includes may also be in `others`."""
    found = locate(spec, sources)
    if found is None:
        include = spec.library.header.include
        raise (spec.at / "header" / "include").error(f"no {include} in {', '.join(sources)}")
    return (others and locate(spec, [*sources, *others])) or found


def read(spec: Spec, headers: Headers) -> Release:
    """Parse the headers. The release is named only where their version names it."""
    library = spec.library
    only = spec.named_functions() if library.header.only_named else None
    # An interrupt inside one of clang's callbacks would be swallowed, and cut the model short.
    with interrupts.deferred():
        model = parse.parse(*headers, library.header, only)
        version = _version(spec, headers)
    named = version and library.version.names_release
    return Release(".".join(map(str, version)) if named else UNSTORED, version, model)


def _version(spec: Spec, headers: Headers) -> tuple[int, ...]:
    """Only the header's own tree is asked: another include folder may hold another release."""
    version, include = spec.library.version, Path(spec.library.header.include)
    folder = headers.header.resolve().parent
    file = headers.header
    if version.header:
        file = folder / os.path.relpath(version.header, include.parent)
    if version.macros and file.is_file():
        numbers = parse.read_integers(file, headers.folders, spec.library.header, version.macros)
        return numbers or ()
    for levels in (0, 1) if version.build_file else ():
        file = folder.joinpath(*[".."] * (len(include.parts) + levels), version.build_file or "")
        text = file.read_text("utf-8", "replace") if file.is_file() else ""
        words = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", version.stated_after)))
        if stated := re.search(rf'^[^#\n]*?{words}[\s"]*(\d+(\.\d+)+)', text, re.MULTILINE):
            return tuple(map(int, stated[1].split(".")))
    return ()


def _expand(spec: Spec, source: str) -> Iterator[Path]:
    if source != INSTALLED:
        if not os.path.exists(source):
            raise error(source, "no such file or folder")
        yield Path(source)
        return
    load = spec.library.load
    for entry in sys.path:
        for pattern in load.wheel_folders:
            yield from (folder.parent for folder in _glob(Path(entry), pattern))
    roots = [*map(os.environ.get, load.root_variables), *load.roots]
    roots += ["/usr/local/include", "/usr/include"]
    yield from (Path(root) for root in roots if root and os.path.isdir(root))


def _glob(folder: Path, pattern: str) -> list[Path]:
    return sorted(map(Path, glob.glob(os.path.join(glob.escape(str(folder)), pattern, ""))))
