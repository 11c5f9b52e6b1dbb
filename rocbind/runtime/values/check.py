"""Checks of host arguments. Each returns the value to use, or raises with the parameter's name."""

import ctypes
import math
import operator
import os
from collections.abc import Callable, Mapping, Set
from functools import cache, reduce
from numbers import Real
from typing import Any, TypeVar

from .enums import HISTORIES, Enum, Flags

Item = TypeVar("Item")
EnumT = TypeVar("EnumT", bound=Enum)
FlagsT = TypeVar("FlagsT", bound=Flags)

_FLOAT32_LIMIT = 2.0**128 - 2.0**103  # the least value that rounds to infinity


@cache
def limits(ctype: Any) -> tuple[int, int]:
    bits = 8 * ctypes.sizeof(ctype)
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if ctype(-1).value < 0 else (0, (1 << bits) - 1)


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def _index(value: Any, name: str, expected: str) -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool | Enum | Flags):
        raise wrong_type(name, expected, value)
    try:
        return operator.index(value)
    except TypeError:
        raise wrong_type(name, expected, value) from None


def _within(value: float, name: str, minimum: float | None, maximum: float | None) -> None:
    if minimum is not None and not value >= minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}")
    if maximum is not None and not value <= maximum:
        raise ValueError(f"{name} must be at most {maximum}, not {value}")


def integer(
    value: object, ctype: Any, name: str, minimum: int | None = None, maximum: int | None = None
) -> int:
    number = _index(value, name, "an integer")
    low, high = limits(ctype)
    if not low <= number <= high:
        shown = number if number.bit_length() < 256 else "the value"
        raise OverflowError(f"{name}: {shown} is outside C's range of {low} to {high}")
    _within(number, name, minimum, maximum)
    return number


def address(value: object, name: str) -> int:
    if type(value) is int and 0 <= value < 1 << 64:
        return value
    return integer(value, ctypes.c_size_t, name)


def real(
    value: Any, ctype: Any, name: str, minimum: float | None = None, maximum: float | None = None
) -> float:
    if type(value) is not float and (not isinstance(value, Real) or isinstance(value, bool)):
        raise wrong_type(name, "a number", value)
    try:
        number = float(value)
    except OverflowError:
        raise OverflowError(f"{name} is too large for a floating-point number") from None
    if ctype is ctypes.c_float and _FLOAT32_LIMIT <= abs(number) < math.inf:
        raise OverflowError(f"{name}: {number} does not fit in float32")
    _within(number, name, minimum, maximum)
    return number


def boolean(value: object, name: str) -> bool:
    # NumPy's bool is no subclass of Python's, but has its name.
    if type(value).__name__ != "bool" and _index(value, name, "a bool") not in (0, 1):
        raise ValueError(f"{name} must be True or False, not {value}")
    return bool(value)


def enum(value: object, cls: type[EnumT], name: str) -> EnumT:
    if type(value) is cls:
        member = value
    else:
        number = _index(value, name, f"a {cls.__name__}")
        if number not in cls._value2member_map_:
            raise ValueError(f"{name}: {number} is not a {cls.__name__}")
        member = cls(number)
    if history := HISTORIES.get(cls):
        history.require(member)
    return member


def flags(value: object, cls: type[FlagsT], ctype: Any, name: str) -> FlagsT:
    """Take defined bits, or all bits, which is how libraries say "everything"."""
    number = int(value) if isinstance(value, cls) else _index(value, name, f"a {cls.__name__}")
    defined = reduce(operator.or_, map(int, cls.__members__.values()))
    if number < 0 or (number & ~defined and number != limits(ctype)[1]):
        raise ValueError(f"{name}: {number:#x} has bits that {cls.__name__} does not define")
    if history := HISTORIES.get(cls):
        history.require(cls(number))
    return cls(number)


def text(value: object, name: str) -> bytes:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, "a string", value)
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{name} must not contain a null character")
    return encoded


def blob(value: object, name: str) -> bytes:
    if not isinstance(value, bytes | bytearray | memoryview):
        raise wrong_type(name, "bytes", value)
    return bytes(value)


def sequence(values: Any, name: str, item: Callable[[Any, str], Item]) -> tuple[Item, ...]:
    try:
        if isinstance(values, str | bytes | Set | Mapping):
            raise TypeError
        len(values)
    except TypeError:
        raise wrong_type(name, "a sequence", values) from None
    return tuple(item(each, f"{name}[{index}]") for index, each in enumerate(values))


def integers(
    values: object, ctype: Any, name: str, minimum: int | None = None, maximum: int | None = None
) -> tuple[int, ...]:
    return sequence(values, name, lambda each, at: integer(each, ctype, at, minimum, maximum))


def length(values: Any, expected: int, name: str) -> None:
    if len(values) != expected:
        raise ValueError(f"{name} must have {expected} items, not {len(values)}")
