"""Attributes: values that a C object holds under an enumerator, offered as properties."""

from .families import DirectFamily, Family, TaggedFamily
from .kinds import Boolean, Integer, Many, Mask, Member, Nullable, Real
from .pointers import DevicePointer, Peer, Reference
from .properties import Attribute, Unreadable, buffer_of, buffers_of, find

__all__ = [
    "Attribute",
    "Boolean",
    "DevicePointer",
    "DirectFamily",
    "Family",
    "Integer",
    "Many",
    "Mask",
    "Member",
    "Nullable",
    "Peer",
    "Real",
    "Reference",
    "TaggedFamily",
    "Unreadable",
    "buffer_of",
    "buffers_of",
    "find",
]
