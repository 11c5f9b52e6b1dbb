"""An array of structs, each with a key and a buffer, as one mapping."""

from collections.abc import Iterator
from functools import cached_property

from ....runtime.dtypes import BITS
from ...model import CType, Named
from ...problems import unknown
from ...spec.entries import EntriesSpec
from ..catalog import ClassInfo
from ..enums import EnumPlan
from ..expressions import Value
from .base import Check
from .host import Counted


class Entries(Counted):
    """C is given no descriptors: it has its own, and `layouts` says what they are."""

    KEYS = frozenset({"entries", "length"})
    uses_objects = True

    @property
    def uses_device(self) -> bool:
        return True

    @property
    def _entries(self) -> EntriesSpec:
        assert self.spec.entries is not None
        return self.spec.entries

    @cached_property
    def _struct(self) -> Named:
        struct = self.catalog.model.resolve(self.target)
        if not isinstance(struct, Named) or struct.kind != "record":
            raise (self.at / "entries").error(f"{self.c_name} does not point to structs")
        return struct

    def _field(self, key: str) -> CType:
        fields = self.catalog.model.record[self._struct.name].fields
        types, name = {each.name: each.type for each in fields}, getattr(self._entries, key)
        if name not in types:
            raise (self.at / "entries" / key).error(unknown("field", name, types))
        return types[name]

    @cached_property
    def _keys(self) -> EnumPlan:
        at = self.at / "entries" / "key"
        found = self.catalog.value_type(self._field("key"), at)
        if found is None or found.enum is None:
            raise at.error(f"the field {self._entries.key} is not an enum")
        return found.enum

    @cached_property
    def _info(self) -> ClassInfo:
        field = self._field("descriptor")
        pointed = self.catalog.pointee(field)
        info = self.catalog.class_of(field) or (pointed and self.catalog.class_of(pointed))
        if not info or info.spec.array is None:
            at = self.at / "entries" / "descriptor"
            raise at.error(f"the field {self._entries.descriptor} does not describe arrays")
        return info

    @property
    def annotation(self) -> str:
        numbers = " | float" * bool(self._entries.numbers)
        return f"Mapping[{self._keys.name}, Operand[{self._info.name}]{numbers}]"

    @cached_property
    def _given(self) -> str:
        return self.local("given")

    @property
    def value(self) -> Value:
        return Value(self._given)

    def derived(self, c_name: str) -> Value:
        return Value(f"len({self._given})")

    def prepare(self) -> list[str]:
        numbers = ", ".join(self._number(*each) for each in self._entries.numbers.items())
        arguments = f"{self.name}, {self._keys.name}, {self.name!r}, {{{numbers}}}"
        return [f"{self._given} = Entries({arguments})"]

    def _number(self, key: str, kind: str) -> str:
        at = self.at / "entries" / "numbers" / key
        if key not in self._keys.by_c_name:
            raise at.error(unknown("enumerator", key, self._keys.by_c_name))
        stored = repr(kind) if kind in BITS else self.catalog.enum_named(kind, at).name
        return f"{self._keys.name}.{self._keys.by_c_name[key]}: {stored}"

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield self._take_buffers

    def _take_buffers(self) -> list[str]:
        self.site.reads.append(self.c_name)
        codes = ", ".join(
            self.site.code(getattr(self._entries, key), self.at / "entries" / key)
            for key in ("layouts", "written", "in_place")
        )
        return [f"{self._given}.take_buffers(call, {self._info.name}, {codes})"]

    @property
    def passed(self) -> str:
        self._field("buffer")
        struct, spec = f"raw.{self.catalog.raw.type_name(self._struct)}", self._entries
        return f"{self._given}.structs({struct}, {spec.key!r}, {spec.buffer!r})"

    @property
    def note(self) -> str:
        numbers = ", ".join(self._keys.by_c_name[key] for key in self._entries.numbers)
        return "device memory, by key" + f"; a plain value for {numbers}" * bool(numbers)
