"""Locks that neither an interrupt nor a fork leaves held."""

import os
from _thread import RLock
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, TypeVar
from weakref import ref

Result = TypeVar("Result")

_all: set[ref[Any]] = set()


def new_lock() -> RLock:
    lock = RLock()
    _all.add(ref(lock, _all.discard))
    return lock


def holding(locks: Sequence[RLock], function: Callable[..., Result], *arguments: Any) -> Result:
    """Call the function with these locks, which are taken in order."""
    # Python raises an interrupt between two calls. So one call takes and counts all the locks, and
    # one that is set up beforehand releases them.
    held: list[bool] = []
    releases = map(RLock.release, compress(locks, held))
    try:
        held.extend(map(RLock.acquire, locks))
        return function(*arguments)
    finally:
        any(releases)


def _free_those_of_other_threads() -> None:
    for lock in filter(None, [each() for each in list(_all)]):
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()


os.register_at_fork(after_in_child=_free_those_of_other_threads)
