"""Attributes: values that a C object holds under an enumerator, offered as properties."""

from .kinds import Boolean, Integer, Kind, Many, Mask, Member, Nullable, Real
from .pointers import DevicePointer, Peer, Reference
from .properties import Attribute, Family, Unreadable, buffer_of, buffers_of, find

__all__ = [
    "Attribute", "Boolean", "DevicePointer", "Family", "Integer", "Kind", "Many", "Mask",
    "Member", "Nullable", "Peer", "Real", "Reference", "Unreadable", "buffer_of", "buffers_of",
    "find",
]  # fmt: skip
