"""Ownership of C objects: each is destroyed once, and never while C can still reach it."""

import os
import sys
from _thread import RLock
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from ctypes import c_void_p
from itertools import count
from typing import Any, TypeAlias, TypeVar

from ...errors import Error
from ..native.locks import holding, new_lock
from ..native.postponed import postponing

Result = TypeVar("Result")
Destroy: TypeAlias = Callable[[c_void_p], None]

LENDER = object()  # the slot in which an object keeps the one that it lies in
_serials = count(1)


class Resource:
    """One C object, shared by the wrapper that owns it and any that borrow it."""

    __slots__ = (
        *("__weakref__", "_abandoned", "_destroy", "_holders", "_process", "cache", "is_exposed"),
        *("is_ours", "kept", "launches", "lock", "notes", "plans", "pointer", "rank", "ready"),
        *("serial", "state"),
    )

    def __init__(
        self, address: int | None, destroy: Destroy | None, lock: tuple[int, RLock] | None = None
    ) -> None:
        """`lock` is one to share, with its rank. Locks are taken in the order of their ranks."""
        self._abandoned = False
        # Collection takes no lock, so these two change only through single, atomic operations.
        self._destroy = [destroy]
        self._holders: set[tuple[int, Hashable]] = set()
        self.kept: dict[Hashable, Any] = {}  # what C points to, by slot
        self.notes: dict[str, Any] = {}  # what C cannot be asked for
        self.cache: dict[Hashable, Any] = {}  # what was read from C; each change replaces it
        self.plans: dict[Any, None] = {}  # those whose checks have read this object
        self.launches: Any = None  # of a handle: the plans of its plain calls
        self.state: Any = None  # what the runtime's own subclasses keep
        self.ready, self.is_ours = True, destroy is not None
        self.is_exposed = False  # to other code, which may change it unseen
        self._process = os.getpid()
        self.serial = next(_serials)
        self.rank, self.lock = lock or (self.serial, new_lock())
        self.pointer = c_void_p(address) if address else None

    def outdate(self) -> None:
        """Forget all that was learnt of the object. This waits for launches that are using it."""
        self.cache = {}
        for plan in list(self.plans):
            plan.retire()

    def keep(self, slot: Hashable, value: object) -> None:
        """Keep `value` alive, in place of what the slot held, until this object is destroyed."""
        previous, resources = self.kept.get(slot), resources_in(value)
        for resource in resources:
            resource._holders.add((self.serial, slot))
        if value is None:
            self.kept.pop(slot, None)
        else:
            self.kept[slot] = value
        for resource in resources_in(previous):
            if resource not in resources:
                resource._holders.discard((self.serial, slot))
                with suppress(Error):  # its own close() has long returned
                    resource._destroy_if_free()

    def abandon(self) -> None:
        """Destroy the object: now, or once no other object points to it."""
        self._abandoned = True
        self._destroy_if_free()

    def _destroy_if_free(self) -> None:
        if not self._abandoned or self._holders:
            return
        if LENDER not in self.kept:  # or the object itself lives on
            self.outdate()
        pointer, self.pointer, self.cache = self.pointer, None, {}
        if pointer is None or self._process != os.getpid():  # a forked child's are its parent's
            return
        try:
            destroy = self._destroy.pop()
        except IndexError:
            return
        try:
            if destroy is not None:
                destroy(pointer)
        finally:
            for slot in list(self.kept):
                self.keep(slot, None)
            self.notes, self.state, self.launches = {}, None, None

    def _collect(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit the library may be half shut down, and the system frees everything anyway.
        if not is_finalizing():
            with suppress(Exception):
                self.abandon()

    __del__ = postponing(_collect)


CLOSED = Resource(None, None)


def resources_in(value: object) -> list[Resource]:
    values = value if type(value) is tuple else (value,)
    return [each for each in values if isinstance(each, Resource)]


def reachable(resources: Iterable[Resource]) -> set[Resource]:
    """These objects, and all that they point to."""
    found, pending = set(), list(resources)
    for each in pending:
        if each not in found and each is not CLOSED:
            found.add(each)
            for kept in list(each.kept.values()):
                pending += resources_in(kept)
    return found


def locks_of(resources: Iterable[Resource]) -> list[RLock]:
    by_rank = {each.rank: each.lock for each in resources}
    return [by_rank[rank] for rank in sorted(by_rank)]


def locked(resources: list[Resource], function: Callable[[], Result]) -> Result:
    """Call the function while no other thread can change or close what these objects reach."""

    def call_unless_more_are_reached() -> list[Result]:
        has_grown = any(each.kept for each in resources) and reachable(resources) - found
        return [] if has_grown else [function()]

    while True:
        found = reachable(resources)
        if results := holding(locks_of(found), call_unless_more_are_reached):
            return results[0]
