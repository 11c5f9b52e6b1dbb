"""Lends things out, and learns without a finalizer when their holders have gone."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Generic, TypeVar
from weakref import ref

Item = TypeVar("Item")


class Leases(Generic[Item]):
    """No Python code runs when a holder is collected: it could come inside a graph's capture, under
    any lock, or swallow an interrupt."""

    def __init__(self) -> None:
        self._lent: dict[ref[Any], Item] = {}
        self._ended: deque[ref[Any]] = deque()

    def lend(self, item: Item, holder: object) -> None:
        self._lent[ref(holder, self._ended.append)] = item

    def returned(self) -> Iterator[Item]:
        with suppress(IndexError):  # another thread has taken the last
            while self._ended:
                yield self._lent.pop(self._ended.popleft())
