"""Checked Python values to C storage, and back."""

from collections.abc import Sequence
from ctypes import c_char, c_void_p, cast, string_at
from typing import Any

from ...errors import Error
from .enums import HISTORIES, Enum, Flags


def array(ctype: Any, values: Sequence[Any] | None) -> Any:
    if values is None:
        return None
    items = [each._to_c() if isinstance(each, Enum | Flags) else each for each in values]
    return (ctype * len(items))(*items)


def chosen(value: int) -> int:
    """The loaded release's number for an enumerator that the spec gives."""
    if isinstance(value, Enum | Flags):
        HISTORIES[type(value)].require(value)
        return value._to_c()
    return value


def address(pointer: Any) -> int | None:
    """The address in a pointer that C has returned, whatever it points to."""
    return cast(pointer, c_void_p).value


def room(ctype: Any, length: int) -> Any:
    """Zeroed storage for C to fill."""
    return (ctype * length)()


def filled(items: Any, length: int, function: str) -> Any:
    """The part of some room that C says it has filled."""
    if not 0 <= length <= len(items):
        raise Error(f"{function} gave a length of {length}, and had room for {len(items)}")
    return (items._type_ * length).from_buffer(items)


def borrowed(address: int | None, length: int | None, function: str) -> bytes | None:
    """A copy of memory that stays C's. With no length, it ends at the first NUL."""
    if not address:
        return None
    if length is None:
        return string_at(address)
    if length < 0:
        raise Error(f"{function} gave a length of {length}")
    return bytes((c_char * length).from_address(address))


def text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def from_messagepack(data: bytes) -> Any:
    """The one value that `data` holds. Arrays become tuples, and keys must be text."""
    import msgpack

    try:
        return msgpack.unpackb(data, use_list=False)
    except ValueError as failure:
        raise ValueError(f"the data is not a saved object: {failure}") from None
