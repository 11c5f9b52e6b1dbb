"""A mapping from enumerators to operands, for calls that take an array of keyed buffers."""

import ctypes
from collections.abc import Collection, Iterable, Mapping
from ctypes import c_void_p
from typing import Any

from ..arrays.memory import Memory
from ..arrays.operands import ArrayDescriptor
from ..values import check
from ..values.dtypes import pack
from ..values.enums import Enum
from ..values.layouts import Layout
from .calls import Call


class Entries(dict[Enum, Any]):
    """A private copy of what the caller gave, with its keys and its host values checked."""

    def __init__(
        self, given: object, keys: type[Enum], name: str, numbers: Mapping[Any, str | type[Enum]]
    ) -> None:
        if not isinstance(given, Mapping):
            raise TypeError(f"{name} must be a mapping, not {type(given).__name__}")
        super().__init__({check.enum(key, keys, f"a key of {name}"): given[key] for key in given})
        self._name = name
        self._on_host = {
            key: _stored(self[key], numbers[key], self._label(key))
            for key in self
            if key in numbers
        }
        self._buffers: dict[Enum, Memory] = {}

    def _label(self, key: Enum) -> str:
        return f"{self._name}[{key.name}]"

    def take_buffers(
        self,
        call: Call,
        cls: type[ArrayDescriptor],
        layouts: Mapping[Enum, Layout],
        written: Collection[Enum],
        in_place: Collection[tuple[Enum, Enum]],
    ) -> None:
        """Take exactly the buffers that `layouts` lists. A pair in `in_place` may be one array."""
        if missing := layouts.keys() - self.keys():
            raise ValueError(f"{self._name} lacks {_names(missing)}")
        if unused := self.keys() - layouts.keys() - self._on_host.keys():
            raise ValueError(f"{self._name} has {_names(unused)}, but takes {_names(layouts)}")
        for key in (each for each in self if each in layouts):
            label, layout = self._label(key), layouts[key]
            same = [self._label(other) for one, other in in_place if one == key]
            descriptor, self._buffers[key] = call.operand(
                self[key], cls, label, writes=key in written, in_place=same
            )
            facts = {"_dtype": layout.dtype, "_shape": layout.shape, "_strides": layout.strides}
            descriptor._expect_(label, facts)

    def structs(self, struct: Any, key_field: str, buffer_field: str) -> Any:
        array = (struct * len(self))(*(struct(**{key_field: key._to_c()}) for key in self))
        for item, key in zip(array, self, strict=True):
            cell = c_void_p.from_buffer(item, getattr(struct, buffer_field).offset)
            if key in self._buffers:
                cell.value = self._buffers[key].view.address
                self._buffers[key].cells.append(cell)
            else:
                cell.value = ctypes.addressof(self._on_host[key])
        array.owners = self._on_host.values()
        return array


def _stored(value: object, kind: str | type[Enum], name: str) -> ctypes.Array[ctypes.c_char]:
    if isinstance(kind, str):
        return ctypes.create_string_buffer(pack(value, kind, name))
    return _stored(check.enum(value, kind, name)._to_c(), "int32", name)


def _names(keys: Iterable[Enum]) -> str:
    return ", ".join(key.name for key in sorted(keys)) or "none"
