"""The arguments of a launch, in the form that ctypes passes on with the least work."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import c_uint64, c_void_p
from functools import cache
from typing import Any

from ..arrays.memory import NULL, Memory
from .numbers import ByValue

# x86-64 passes six words in registers and the rest on the stack, where it also puts a large
# struct. One struct in place of those is the same call, and ctypes pays by the argument.
_REGISTERS = 6
_SMALLEST_STRUCT_ON_THE_STACK = 3
_PACKS = os.uname().machine == "x86_64"
_WORD_CODES = frozenset("bBhHiIlLqQP?")


def frame_of(types: Sequence[Any], values: Sequence[Any]) -> tuple[Any, ...]:
    """What can change is given a cell in the frame. What the values point to must outlive it."""
    apart, stack_type = _arrangement(tuple(types))
    stack, arguments = stack_type(), []
    for index, (ctype, value) in enumerate(zip(types, values, strict=True)):
        is_memory = isinstance(value, Memory) and value is not NULL
        if index < apart and not (is_memory or isinstance(value, ByValue)):
            arguments.append(ctype.from_param(getattr(value, "_as_parameter_", value)))
            continue
        cell = ctype() if index < apart else ctype.from_buffer(stack, 8 * (index - apart))
        arguments += [cell] * (index < apart)
        if is_memory:
            value.cells.append(cell)
        elif isinstance(value, ByValue):
            cell.value, value.cell = value.cell.value, cell
        else:
            value = getattr(value, "_as_parameter_", value)
            is_number = value is None or isinstance(value, int)
            cell.value = value if is_number else ctypes.cast(value, c_void_p).value
    return (*arguments, *[stack] * (apart < len(types)))


@cache
def _arrangement(types: tuple[Any, ...]) -> tuple[int, type[ctypes.Structure]]:
    """How many arguments are passed apart, and the struct that holds the rest."""
    are_words = all(getattr(each, "_type_", None) in _WORD_CODES for each in types)
    packs = _PACKS and are_words and len(types) >= _REGISTERS + _SMALLEST_STRUCT_ON_THE_STACK
    apart = _REGISTERS if packs else len(types)
    fields = [(f"word{index}", c_uint64) for index in range(len(types) - apart)]
    return apart, type("Stack", (ctypes.Structure,), {"_fields_": fields})


def pointers(values: Sequence[Any]) -> Any:
    """An array of the addresses of objects or of buffers."""
    array: Any = (c_void_p * len(values))(*(each._as_parameter_ for each in values))
    for index, each in enumerate(values):
        if isinstance(each, Memory):
            each.cells.append(c_void_p.from_buffer(array, 8 * index))
    array.owners = values
    return array
