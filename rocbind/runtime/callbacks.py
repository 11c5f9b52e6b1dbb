"""Python functions that C calls."""

import ctypes
import sys
from collections.abc import Callable, Collection
from typing import Any

from . import marshal
from .lifetime import Descriptor

_of_the_process: list[object] = []


def wrap(function: object, ctype: Any, name: str, omit: Collection[int] = ()) -> Any:
    """A C pointer to `function`. If it raises, the error is printed and C is given zero."""
    if not callable(function):
        raise TypeError(f"{name} must be callable, not {type(function).__name__}")
    callee: Callable[..., Any] = function
    returns = ctype._restype_

    def call(*arguments: Any) -> Any:
        given = zip(arguments, ctype._argtypes_, strict=True)
        values = [
            marshal.text(each) if kind is ctypes.c_char_p else each or 0 for each, kind in given
        ]
        try:
            result = callee(*(each for index, each in enumerate(values) if index not in omit))
            return returns and returns(result).value
        except Exception:
            sys.excepthook(*sys.exc_info())
            return returns and returns().value

    return ctype(call)


def keep(pointer: object, owner: Descriptor | None) -> None:
    """Keep a callback as long as its owner, or the process: C may hold on to a replaced one."""
    if owner is None:
        _of_the_process.append(pointer)
    else:
        owner._keep(id(pointer), pointer)
