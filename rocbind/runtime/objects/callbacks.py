"""Python functions that C calls."""

import ctypes
from collections.abc import Callable, Collection
from typing import Any

from ..native.postponed import postponing
from ..values import check, marshal
from .descriptors import Descriptor

_of_the_process: list[object] = []


def wrap(function: object, ctype: Any, name: str, omit: Collection[int] = ()) -> Any:
    """A C pointer to `function`. If it raises, C is given zero, and the call in progress raises."""
    if not callable(function):
        raise TypeError(f"{name} must be callable, not {type(function).__name__}")
    callee: Callable[..., Any] = function
    returns = ctype._restype_

    def call(*arguments: Any) -> Any:
        values = map(_from_c, arguments, ctype._argtypes_)
        result = callee(*(each for index, each in enumerate(values) if index not in omit))
        return returns and _to_c(result, returns, f"the result of {name}")

    return ctype(postponing(call, returns and returns().value))


def _from_c(value: Any, ctype: Any) -> Any:
    if ctype is ctypes.c_char_p:
        return marshal.text(value)
    return 0 if value is None else value


def _to_c(result: Any, ctype: Any, name: str) -> Any:
    """Check an integer or an address, which ctypes would let wrap around."""
    if ctype is ctypes.c_void_p:
        return None if result is None else check.address(result, name)
    if type(ctype().value) is int and not isinstance(result, bool):
        return check.integer(result, ctype, name)
    return ctype(result).value


def keep(pointer: object, owner: Descriptor | None) -> None:
    """Keep a callback as long as its owner, or the process: C may hold on to a replaced one."""
    if pointer is None:
        return
    if owner is None:
        _of_the_process.append(pointer)
    else:
        owner._keep_(id(pointer), pointer)
