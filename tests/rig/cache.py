"""The cache folder. An entry either exists whole or does not exist."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import RigError

# The dynamic loader splits or expands the first three in a search path, and apt's
# configuration has no way to quote the others.
_UNUSABLE_CHARACTERS = ':;$"\n'


def root() -> Path:
    if chosen := os.environ.get("ROCBIND_RIG_CACHE"):
        folder = Path(chosen)
    else:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "rocbind"
    folder = folder.expanduser().absolute()
    for character in _UNUSABLE_CHARACTERS:
        if character in str(folder):
            raise RigError(
                f"the cache folder {folder} has {character!r} in its path; "
                "set ROCBIND_RIG_CACHE to another folder"
            )
    return folder


def entry(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the folder `name`, first calling `fill` on an empty one if it is not cached.

    `fill` works under a temporary name, so what it writes must not hold its own path.
    """
    folder = root() / name
    if folder.is_dir():
        return folder
    with lock(name):
        if not folder.is_dir():  # Another process may have filled it while this one waited.
            unfinished = folder.with_name(folder.name + ".unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)  # Left by a process that was killed.
            unfinished.mkdir(parents=True)
            try:
                fill(unfinished)
                unfinished.rename(folder)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    return folder


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Keep out other processes and threads. The lock ends with its holder, however that ends."""
    path = root() / "locks" / name.replace("/", "-")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("w")
    except OSError as error:
        raise RigError(
            f"cannot write to the cache folder {root()} ({error.strerror}); "
            "set ROCBIND_RIG_CACHE to another folder"
        ) from error
    with file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def digest(*parts: str | bytes) -> str:
    """A short hash, for naming an entry after what it is made from."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
