"""Works out how to read a header: its language, and which other headers are part of its API."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ..headers import parse
from ..model import Model
from ..problems import InputError, Place, Problem, error
from ..spec.schema import HeaderSpec
from .naming import find_prefix, has_prefix
from .statuses import likely_status_type

_DEEPEST_INCLUDE = 3  # folders between `include` and a header
_MACRO = re.compile(r"(?<!')\b[A-Z0-9]*_[A-Z0-9_]+\b")  # clang's own messages quote their names
_MOST_MACROS = 4


@dataclass
class Api:
    header: Path
    folders: list[Path]
    spec: HeaderSpec
    model: Model
    prefix: str
    arrays: set[tuple[str, int]]  # parameters declared with brackets: function and position


def read_api(
    header: Path, given: Sequence[Path], package: str, prefix: str | None, defines: Sequence[str]
) -> Api:
    header = header.resolve()
    folders = [folder for each in given for folder in _include_folders(each.resolve())]
    root = _root(header, folders)
    folders = list(dict.fromkeys([root, *folders]))
    try:
        spec = HeaderSpec(include=header.relative_to(root).as_posix(), defines=list(defines))
    except ValidationError as failure:
        raise error(header, f"a spec cannot hold {failure.errors()[0]['input']!r}") from None
    spec, survey = _with_its_macro(header, folders, spec)
    files = survey.files
    if prefix is None:
        # A header with no functions of its own only gathers others.
        gathered = [name for each in files.values() for name in each.functions]
        near = [name for each in files.values() if each.quoted_by_it for name in each.functions]
        prefix = find_prefix(files[header].functions, package)
        if not files[header].functions:
            prefix = find_prefix(gathered, package, is_gathered=True)
            if near and prefix.lower().replace("_", "") != package.replace("_", ""):
                prefix = find_prefix(near, package)
    own = {path for path, each in files.items() if _is_own(path, each, header, root, prefix)}
    spec, model = _parsed(header, folders, spec, own)
    status = likely_status_type(model)
    if homes := {path for path, each in files.items() if status in each.other_names} - own:
        spec, model = _parsed(header, folders, spec, own | homes)  # for its values and its text
    return Api(header, folders, spec, model, prefix, survey.arrays)


def _include_folders(path: Path) -> list[Path]:
    if path.is_file():
        return [path.parent]
    return [each for each in (path, path / "include") if each.is_dir()]


def _root(header: Path, folders: Sequence[Path]) -> Path:
    """The folder from which C code would include the header."""
    near = header.parents[: _DEEPEST_INCLUDE + 1]
    return next((each for each in near if each in folders or each.name == "include"), near[0])


def _with_its_macro(
    header: Path, folders: Sequence[Path], spec: HeaderSpec
) -> tuple[HeaderSpec, parse.Survey]:
    """An `#error` may ask for one of some macros. If only one of them works, that is no guess."""
    try:
        return _in_its_language(header, folders, spec)
    except InputError as failure:
        named = {macro: e.place for e in failure.problems for macro in _MACRO.findall(e.message)}
        working = {}
        for macro in list(named)[:_MOST_MACROS]:
            attempt = spec.model_copy(update={"defines": [*spec.defines, macro]})
            with suppress(InputError):
                working[macro] = _in_its_language(header, folders, attempt)
        if len(working) == 1:
            return working.popitem()[1]
        hints = [Problem(named[each], f"the header parses with -D {each}") for each in working]
        raise InputError([*failure.problems, *hints]) from None


def _in_its_language(
    header: Path, folders: Sequence[Path], spec: HeaderSpec
) -> tuple[HeaderSpec, parse.Survey]:
    failures = []
    for language in ("c", "c++"):
        attempt = spec.model_copy(update={"language": language})
        try:
            return attempt, parse.survey(header, folders, attempt)
        except InputError as failure:
            failures.append(failure)
    raise min(failures, key=lambda each: len(each.problems))


def _is_own(path: Path, file: parse.HeaderFile, header: Path, root: Path, prefix: str) -> bool:
    if path == header or (header.parent != root and header.parent in path.parents):
        return True
    if not prefix:
        return file.quoted and root in path.parents
    names = file.functions or file.other_names
    prefixed = sum(has_prefix(each, prefix) for each in names)
    is_named_so = file.quoted and has_prefix(path.name, prefix)
    return is_named_so or 2 * prefixed > len(names) or bool(file.functions and prefixed)


def _parsed(
    header: Path, folders: Sequence[Path], spec: HeaderSpec, own: set[Path]
) -> tuple[HeaderSpec, Model]:
    patterns = set()
    for path in own - {header}:
        inside = [path.relative_to(each) for each in folders if each in path.parents]
        name = min(inside, key=lambda each: len(each.parts), default=Path(path.name))
        patterns.add(glob.escape(name.as_posix()))
    spec = spec.model_copy(update={"own": sorted(patterns)})
    model = parse.parse(header, folders, spec)
    if model == Model():
        raise error(Place(str(header), 1), "this header declares nothing")
    return spec, model
