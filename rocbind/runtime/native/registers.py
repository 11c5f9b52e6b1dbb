"""Passes small structs and unions by value where ctypes would pick the wrong registers."""

import ctypes
from functools import cache
from typing import Any


@cache
def in_registers(record: Any, *words: Any) -> Any:
    """A type that takes and gives a `record`, and travels as these 8-byte words."""

    class Carrier(ctypes.Structure):
        _fields_ = tuple((f"word{index}", word) for index, word in enumerate(words))

        @classmethod
        def from_param(cls, value: Any) -> Any:
            if not isinstance(value, record):
                raise TypeError(f"expected {record.__name__}, not {type(value).__name__}")
            return cls.from_buffer_copy(bytes(value).ljust(ctypes.sizeof(cls), b"\0"))

        def _check_retval_(self) -> Any:
            return record.from_buffer_copy(self)

    return Carrier
