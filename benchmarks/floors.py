"""The least that a launch can cost: the bare ctypes call, with one needed step added at a time."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import rocbind


def loops(prepared: rocbind.Prepared, tensors: Sequence[Any]) -> dict[str, Callable[[], None]]:
    """Each makes the prepared launch's own call of C, once for each three of `tensors`."""
    prepared()
    plan = inspect.getclosurevars(prepared).nonlocals["call"].plan
    call, words, lock = plan.call, plan.arguments, plan._lock
    fits, address, stream = plan._fits, plan._read_address, plan._current_stream

    def bare() -> None:
        for _ in tensors:
            call(*words)

    def asking_pytorch() -> None:
        for three in tensors:
            lock.acquire()
            fits(*three), stream(), [*map(address, three)]
            call(*words)
            lock.release()

    return {"ctypes, unchecked": bare, "floor: with the lock, and asking PyTorch": asking_pytorch}
