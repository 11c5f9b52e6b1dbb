"""Lets a spec take what it has in common with another from there."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..problems import Problems, unknown
from . import document
from .document import At
from .schema import TwinSpec

KEY = "<twin"


def shipped_folder() -> Path:
    return Path(str(resources.files("rocbind") / "specs")).resolve()


@dataclass(frozen=True)
class Twin:
    folder: Path
    words: dict[str, str]

    def share(self, data: Any, at: At, problems: Problems) -> None:
        """Fill in each mapping that has `KEY`, from its place in the twin's file of this name."""
        file = self.folder / Path(at.file).name
        theirs, there = document.read(file, problems) if file.is_file() else (None, at)
        lines = {tuple(map(self._renamed, path)): place for path, place in there.lines.items()}
        self._fill(data, self._renamed(theirs), at, is_shared=False)
        for path, place in lines.items():
            at.lines.setdefault(path, place)

    def _renamed(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self._renamed(key): self._renamed(value) for key, value in data.items()}
        if isinstance(data, list):
            return [*map(self._renamed, data)]
        for theirs, ours in self.words.items() if isinstance(data, str) else ():
            data = data.replace(theirs, ours)
        return data

    def _fill(self, ours: Any, theirs: Any, at: At, *, is_shared: bool) -> None:
        """A shared mapping that is given here too is merged, and the keys given here win."""
        if isinstance(ours, list):
            for index, each in enumerate(ours):
                has_pair = isinstance(theirs, list) and index < len(theirs)
                self._fill(
                    each, theirs[index] if has_pair else None, at / index, is_shared=is_shared
                )
        if not isinstance(ours, dict):
            return
        theirs = theirs if isinstance(theirs, dict) else {}
        given = ours.pop(KEY, "*" if is_shared and theirs else [])
        shared: dict[str, Any] = {}
        for pattern in map(str, given if isinstance(given, list) else [given]):
            if not (found := {key: theirs[key] for key in theirs if fnmatchcase(key, pattern)}):
                raise (at / KEY).error(unknown("key of the twin,", pattern, theirs))
            shared |= found
        for key, value in ours.items():
            self._fill(value, theirs.get(key), at / key, is_shared=key in shared)
        merged = shared | ours
        ours.clear()
        ours.update(merged)


def twin_of(library_file: dict[str, Any], at: At) -> Twin | None:
    """It is the spec of that name in a folder beside this one's, or else the shipped one."""
    try:
        spec = TwinSpec.model_validate(library_file["library"]["twin"])
    except (KeyError, TypeError, ValidationError):  # the schema reports what is malformed
        return None
    for parent in Path(at.file).resolve().parent.parent, shipped_folder():
        if (parent / spec.spec / "library.yaml").is_file():
            return Twin(parent / spec.spec, spec.words)
    raise (at / "library" / "twin").error(f"there is no spec called {spec.spec!r}")
