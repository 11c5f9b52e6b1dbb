"""Holds back an interrupt until a step that must not be cut short has ended."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def deferred() -> Iterator[None]:
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def are_waiting() -> bool:
    waiting = signal.sigpending().intersection(SIGNALS)
    return any(signal.getsignal(each) != signal.SIG_IGN for each in waiting)
