"""Finds and opens a shared library."""

import ctypes
import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import LibraryNotFoundError


class Search(NamedTuple):
    """Where a library may be."""

    sonames: tuple[str, ...]
    wheel_folders: tuple[str, ...] = ()  # patterns, under each entry of sys.path
    root_variables: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    pathfinder: str = ""  # the library's name in cuda-pathfinder


class Found(NamedTuple):
    library: ctypes.CDLL
    how: str


def load(name: str, title: str, search: Search) -> Found:
    """Open the library from the first place that has it."""
    variable = f"ROCBIND_{name.upper()}_LIBRARY"
    chosen = os.environ.get(variable)
    # A file that the user named is the only candidate: another copy would be a surprise.
    candidates = [(variable, chosen, 0)] if chosen else _candidates(search)
    tried = []
    for how, file, mode in candidates:
        try:
            return Found(ctypes.CDLL(file, mode), how)
        except OSError as failure:
            reason = "not loaded" if mode == os.RTLD_NOLOAD else str(failure)
            tried.append(f"{file} ({how}): {reason.removeprefix(f'{file}: ')}")
    if search.pathfinder and not chosen:
        from cuda import pathfinder

        try:
            loaded = pathfinder.load_nvidia_dynamic_lib(search.pathfinder)
            return Found(ctypes.CDLL(loaded.abs_path), "cuda-pathfinder")
        except (OSError, RuntimeError):
            tried.append("the places that cuda-pathfinder knows")
    raise LibraryNotFoundError(title, tried, variable)


def _candidates(search: Search) -> Iterator[tuple[str, str, int]]:
    import glob

    for soname in search.sonames:
        yield "already in the process", soname, os.RTLD_NOLOAD
    folders = [
        ("wheel", folder)
        for entry in sys.path
        for pattern in search.wheel_folders
        for folder in sorted(glob.glob(os.path.join(glob.escape(entry), pattern)))
    ]
    roots = [(name, os.environ.get(name)) for name in search.root_variables]
    roots += [("default root", root) for root in search.roots]
    folders += [
        (how, os.path.join(root, lib)) for how, root in roots if root for lib in ("lib", "lib64")
    ]
    for how, folder in folders:
        for soname in search.sonames:
            yield how, os.path.join(folder, soname), 0
    for soname in search.sonames:
        yield "system search path", soname, 0
