"""The keys that describe an array of structs, each of which passes one buffer under a key."""

from .nodes import Expression, Name, Node


class EntriesSpec(Node):
    key: Name  # the three fields of the struct
    descriptor: Name
    buffer: Name
    layouts: Expression
    written: Expression = "()"
    in_place: Expression = "()"
    numbers: dict[Name, Name] = {}  # keys whose buffer is one value on the host: a dtype or an enum
