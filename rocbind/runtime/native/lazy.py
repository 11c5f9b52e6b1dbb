"""A property that is computed on first use, under no lock."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


class lazy(cached_property[Value]):
    """Python 3.11 gives all instances one lock, on which libraries that call each other deadlock.

    Threads that race may each compute the value.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()
