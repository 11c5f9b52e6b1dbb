"""Proves that ctypes lays a struct out as C does, or says why it cannot."""

from typing import NamedTuple

from ..builtin_types import BUILTIN_TYPES, POINTER_SIZE
from ..model import Array, Builtin, CType, Model, Named, Pointer, Record, spell


class Unbindable(Exception):
    """ctypes cannot express something; the message says why."""


class Extent(NamedTuple):
    size: int
    alignment: int


class Layouts:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._packing: dict[str, int] = {}

    def packing(self, record: Record) -> int:
        """The `_pack_` that gives the record C's layout; 0 if it needs none."""
        if record.name not in self._packing:
            if any(each.bit_width is not None for each in record.fields):
                raise Unbindable("it has bit-fields")
            extents = [self._extent(each.type) for each in record.fields]
            offsets = [each.bit_offset // 8 for each in record.fields]
            actual = (offsets, Extent(record.size or 0, record.alignment or 1))
            fitting = [
                pack
                for pack in (0, 1, 2, 4, 8)
                if not record.fields or _lay_out(extents, record.union, pack) == actual
            ]
            if not fitting:
                raise Unbindable("ctypes cannot express its packing or alignment")
            self._packing[record.name] = fitting[0]
        return self._packing[record.name]

    def require_passable(self, ctype: CType) -> None:
        """Refuse a value that libffi would pass in the wrong registers."""
        ctype = self._model.resolve(ctype)
        if isinstance(ctype, Array):
            self.require_passable(ctype.of)
        elif isinstance(ctype, Named) and ctype.kind == "record":
            record = self._model.record[ctype.name]
            in_registers = self._extent(ctype).size <= 2 * POINTER_SIZE
            if in_registers and (record.union or self.packing(record) or not record.fields):
                raise Unbindable(f"ctypes cannot pass {record.name} by value")
            for each in record.fields if in_registers else ():
                self.require_passable(each.type)

    def _extent(self, ctype: CType) -> Extent:
        match self._model.resolve(ctype):
            case Pointer():
                return Extent(POINTER_SIZE, POINTER_SIZE)
            case Array(of=item, length=length):
                size, alignment = self._extent(item)
                return Extent(size * length, alignment)
            case Builtin(builtin=name) if name in BUILTIN_TYPES:
                return Extent(BUILTIN_TYPES[name].size, BUILTIN_TYPES[name].size)
            case Named(kind="enum", name=name):
                return self._extent(Builtin(self._model.enum[name].storage))
            case Named(kind="record", name=name) if self._model.record[name].size is not None:
                record = self._model.record[name]
                try:
                    self.packing(record)
                except Unbindable:
                    raise Unbindable(f"it needs {name}, which is skipped") from None
                return Extent(record.size or 0, record.alignment or 1)
        raise Unbindable(f"ctypes has no {spell(ctype)}")


def _lay_out(fields: list[Extent], union: bool, pack: int) -> tuple[list[int], Extent]:
    offsets, end, widest = [], 0, 1
    for size, natural in fields:
        alignment = min(natural, pack or natural)
        offset = 0 if union else -(-end // alignment) * alignment
        offsets.append(offset)
        end, widest = max(end, offset + size), max(widest, alignment)
    return offsets, Extent(-(-end // widest) * widest, widest)
