"""Where plans are kept."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, Protocol, TypeVar

from ..native.locks import new_lock

_MAX_PLANS_A_KEY = 16


class _Retiring(Protocol):
    @property
    def is_live(self) -> bool: ...
    def retire(self) -> None: ...


PlanT = TypeVar("PlanT", bound=_Retiring)


class PlanCache(dict[Hashable, tuple[PlanT, ...]], Generic[PlanT]):
    """A key holds what is quick to read, such as shapes. Each of its plans tests the rest itself.

    Readers need no lock.
    """

    def __init__(self, max_keys: int) -> None:
        self._max_keys, self._lock = max_keys, new_lock()

    def add(self, key: Hashable, plan: PlanT) -> None:
        with self._lock:
            plans = (plan, *(each for each in self.pop(key, ()) if each.is_live))
            self[key], dropped = plans[:_MAX_PLANS_A_KEY], plans[_MAX_PLANS_A_KEY:]
            if len(self) > self._max_keys:
                dropped += self.pop(next(iter(self)))
        for each in dropped:
            each.retire()

    def forget(self, chooses: Callable[[Any], bool]) -> None:
        """Drop the plans of the keys that are chosen."""
        with self._lock:
            for key in [*filter(chooses, self)]:
                del self[key]
