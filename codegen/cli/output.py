"""Compares generated text with what is on disk, and replaces it all or not at all."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from .. import interrupts
from ..emit import MARK
from ..problems import error

_MARKED = re.compile(rf"(#|<!--) {MARK}\b".encode())
_MODULE = re.compile(rb"""(?:from \.|["'])(_\w+)|\b(_\w*rules)\.\w+\(""")
_IN_EVERY_PACKAGE = {
    *("__init__.py", "_library.py", "raw.py", "py.typed"),
    *("coverage.md", "reference.md", "interface.json"),
}


def changes(package: Path, files: Mapping[str, str]) -> dict[str, str]:
    """For each file that writing would touch: "added", "changed" or "removed"."""
    if package.is_file():
        raise error(package, "this is a file, so it is not replaced with a folder")
    present = {each.name for each in package.glob("*")} - {"__pycache__"}
    candidates = (e for e in present if e in files or re.fullmatch(r"_\w+\.py", e))
    old = {name: (package / name).read_bytes() for name in candidates if (package / name).is_file()}
    marked = {name for name, content in old.items() if _MARKED.match(content)}
    if present and not marked & _IN_EVERY_PACKAGE:
        raise error(package, "this folder holds other files than bindings, so it is not replaced")
    # A user's copy of a module has the mark too, but the package does not import it.
    imported = {f"{b''.join(e).decode()}.py" for name in marked for e in _MODULE.findall(old[name])}
    found = dict.fromkeys((marked & imported) - files.keys(), "removed")
    for name, text in files.items():
        if name in present and name not in old.keys() & (marked | imported | _IN_EVERY_PACKAGE):
            raise error(package / name, "this is not a generated file, so it is not replaced")
        if old.get(name) != text.encode():
            found[name] = "changed" if name in old else "added"
    return dict(sorted(found.items()))


def replace(contents: Mapping[Path, Mapping[str, str | None]]) -> None:
    """Write these files of each folder, and remove those that are None. After a failure or an
    interrupt, either none has changed or all have."""
    with interrupts.deferred(), ExitStack() as cleanup:
        moves = []
        for folder, files in contents.items():
            folder = folder.resolve()
            try:
                stage = _stage(folder, cleanup)
                for name, text in files.items():
                    if text is not None:
                        (stage / name).write_bytes(text.encode())
            except OSError as failure:
                raise error(folder.parent, f"cannot write here: {failure.strerror}") from None
            for name, text in files.items():
                moves += [(folder / name, stage / f"{name}.old")] * (folder / name).exists()
                moves += [(stage / name, folder / name)] * (text is not None)
        if interrupts.are_waiting():
            raise KeyboardInterrupt
        with ExitStack() as undo:
            for source, destination in moves:
                source.rename(destination)
                undo.callback(destination.rename, source)
            undo.pop_all()


def _stage(folder: Path, cleanup: ExitStack) -> Path:
    """A new folder beside this one. It is removed at the end, with any that stays empty."""
    for each in reversed([folder, *folder.parents]):
        if not each.is_dir():
            each.mkdir(exist_ok=True)
            cleanup.callback(_remove_if_empty, each)
    stage = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    cleanup.callback(shutil.rmtree, stage, ignore_errors=True)
    return stage


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
