"""Attributes: values that a C object holds under an enumerator, offered as properties."""

from .families import DirectFamily, Family
from .kinds import Boolean, DevicePointer, Integer, Many, Mask, Member, Nullable, Real, Reference
from .properties import Attribute, Unreadable, buffer_of, find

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
    "Real",
    "Reference",
    "Unreadable",
    "buffer_of",
    "find",
]
