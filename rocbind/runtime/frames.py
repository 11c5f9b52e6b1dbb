"""The arguments of a repeated call, in the form that ctypes passes on with the least work."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import c_uint64, c_void_p
from functools import cache
from typing import Any, NamedTuple

# x86-64 passes six words in registers and the rest on the stack, where it also puts a large
# struct. One struct in place of those is the same call, and ctypes pays by the argument.
_REGISTERS = 6
_SMALLEST_STRUCT_ON_THE_STACK = 3
_PACKS = os.uname().machine == "x86_64"
_WORD_CODES = frozenset("bBhHiIlLqQP?")


class Slot(int):
    """Stands, by its number, for a buffer whose address is still to come."""


class Frame(NamedTuple):
    arguments: tuple[Any, ...]
    cells: list[tuple[int, c_void_p]]  # where each slot's address is to be stored


def frame_of(types: Sequence[Any], values: Sequence[Any]) -> Frame:
    """The values must outlive the frame."""
    are_words = all(getattr(each, "_type_", None) in _WORD_CODES for each in types)
    packs = _PACKS and are_words and len(types) >= _REGISTERS + _SMALLEST_STRUCT_ON_THE_STACK
    apart = _REGISTERS if packs else len(types)
    stack = _stack_type(len(types) - apart)()
    arguments, cells = [], []
    for index, (ctype, value) in enumerate(zip(types, values, strict=True)):
        cell = c_void_p() if index < apart else c_void_p.from_buffer(stack, 8 * (index - apart))
        if type(value) is Slot:
            cells.append((int(value), cell))
        elif index >= apart:
            cell.value = (ctypes.cast(value, ctype) if ctype is c_void_p else ctype(value)).value
        if index < apart:
            arguments.append(cell if type(value) is Slot else ctype.from_param(value))
    return Frame((*arguments, *[stack] * packs), cells)


@cache
def _stack_type(words: int) -> type[ctypes.Structure]:
    fields = [(f"word{index}", c_uint64) for index in range(words)]
    return type("Stack", (ctypes.Structure,), {"_fields_": fields})
