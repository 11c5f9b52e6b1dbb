"""Sums down long columns that lie side by side, as a channels-last batch norm takes them."""

import ctypes
from collections.abc import Collection, Mapping, Sequence
from ctypes import c_double, c_int64
from functools import cache
from itertools import compress
from math import gcd
from typing import Any

from ..runtime.launch.calls import Launch
from ..runtime.launch.series import Part, Series
from ..runtime.values.dtypes import size_in_bytes
from ..runtime.values.shapes import ceil_div
from .devices import device_of
from .elements import TYPES, merged_axes
from .stages import Reduction, Stages, in_terms, names_in

_NUMBERS, _THREADS, _WIDEST = 8, 1024, 4
_BLOCKS = 128  # to fill a device
_SHORTEST, _MOST_COLUMNS = 256, 1 << 18
_SHORT = 8192  # rows, up to which narrow tiles cost the device less than a launch costs the host
_WIDE_TILE, _NARROW_TILE = 128, 32  # bytes
_SMALL_ROW = 24  # bytes, of which a thread has registers for four
_FEWEST_ROWS, _MOST_ROWS = 4, 1024  # for one thread; a longer sum would lose digits


def try_columns(
    steps: Series,
    shape: Sequence[int],
    axes: Collection[int],
    stages: Stages,
    targets: Sequence[tuple[Part, str]],
    values: Mapping[str, Any],
) -> bool:
    """Do as `along`, if the arrays are such matrices and no sum needs another."""
    sums = [each for each in stages.values() if isinstance(each, Reduction)]
    if any(e.kind != "sum" or names_in(e.centred or e.formula) & stages.keys() for e in sums):
        return False
    formulas = [each if isinstance(each, str) else each.formula for each in stages.values()]
    if {"row", "position"} & names_in(" ".join([*formulas, *(each for _, each in targets)])):
        return False
    arrays = [each for each in values.values() if isinstance(each, Part)] + [e for e, _ in targets]
    across, down = (
        merged_axes(
            [size if (at in axes) == is_down else 1 for at, size in enumerate(shape)], arrays
        )
        for is_down in (False, True)
    )
    if (
        0 in shape
        or len(across) > 1
        or len(down) > 1
        or any("float" not in each.dtype for each in arrays)
    ):
        return False
    [(columns, *inner)], [(length, *outer)] = across, down
    are_dense = {inner[0], *inner[-len(targets) :]} == {1} and max(inner) == 1
    if not (are_dense and outer[0]) or length < _SHORTEST or columns > _MOST_COLUMNS:
        return False
    _Columns(steps, columns, length, inner, outer, stages, targets, values).record()
    return True


class _Columns:
    def __init__(
        self,
        steps: Series,
        columns: int,
        length: int,
        inner: Sequence[int],
        distances: Sequence[int],
        stages: Stages,
        targets: Sequence[tuple[Part, str]],
        values: Mapping[str, Any],
    ) -> None:
        self._steps, self._columns, self._length = steps, columns, length
        self._inner = inner  # 0 for an array that has one value for each row
        self._distances, self._stages, self._targets = distances, stages, targets
        self._sources = {name: each for name, each in values.items() if isinstance(each, Part)}
        self._numbers = {name: each for name, each in values.items() if name not in self._sources}
        self._arrays = [*self._sources.values(), *(part for part, _ in targets)]
        reductions = [each for each in stages.values() if isinstance(each, Reduction)]
        # Each with whether it is squared. A scatter takes two in a row, and a total may share one.
        self._sums = [(e.centred, at > 0) for e in reductions if e.centred for at in range(2)]
        self._sums += sorted(
            {(e.formula, False) for e in reductions if not e.centred} - {*self._sums}
        )

    def record(self) -> None:
        are_whole = [*map(min, self._inner, self._distances)]
        self._width = gcd(_WIDEST, self._columns, *compress(self._distances, are_whole))
        for each in compress(self._arrays, are_whole):
            while self._width > 1 and not each.is_aligned(size_in_bytes(self._width, each.dtype)):
                self._width //= 2
        self._share()
        parts = None
        if self._sums and self._chunks > 1:
            parts = self._steps.scratch("float64", (self._chunks, len(self._sums), self._columns))
            self._launch(parts, writes_parts=True)
        self._launch(parts, writes_parts=False)

    def _share(self) -> None:
        """Choose the threads across a tile, and the chunks."""
        packs, nbytes = (
            self._columns // self._width,
            size_in_bytes(self._width, self._arrays[0].dtype),
        )
        across, is_short = _WIDE_TILE // nbytes, bool(self._sums) and self._length <= _SHORT
        while across >= 2 * packs or (
            is_short and across * nbytes > _NARROW_TILE and packs < across * _BLOCKS
        ):
            across //= 2
        self._across, self._tiles = across, ceil_div(packs, across)
        each_takes = ceil_div(self._length, _THREADS // across)
        wanted = 1 if is_short else min(_BLOCKS // self._tiles, each_takes // _FEWEST_ROWS)
        self._chunks = max(wanted, ceil_div(each_takes, _MOST_ROWS))

    def _launch(self, parts: Part | None, *, writes_parts: bool) -> None:
        device = device_of(self._steps.call.platform.name, self._steps.call.state.device)
        call, targets = (
            Launch(type(device), device, "device"),
            [] if writes_parts else self._targets,
        )
        arrays = self._arrays[: len(self._sources) + len(targets)]
        buffers = [call.buffer(each, name) for name, each in self._sources.items()]
        buffers += [
            call.buffer(e, "output", writes=True, in_place=self._sources) for e, _ in targets
        ]
        buffers += [call.buffer(parts, "parts", writes=writes_parts)] if parts else []
        walk = _walk(len(self._arrays))(
            *(self._columns // self._width, self._length, self._chunks),
            *(ceil_div(self._length, self._chunks), self._across, 1 / self._length),
            *((*self._distances,), (*self._numbers.values(),)),
        )
        reach = max(self._distances) * (self._length + self._chunks + 4 * _THREADS)
        read = compress(self._sources.values(), self._distances)
        row_bytes = sum(size_in_bytes(self._width, each.dtype) for each in read)
        pointers = "".join(f"{TYPES[e.dtype]}* array{at}, " for at, e in enumerate(arrays))
        macros = {
            **{"REAL": "float", "THREADS": _THREADS, "WIDTH": self._width},
            **{"ARRAYS": len(self._arrays), "NUMBERS": _NUMBERS, "SUMS": len(self._sums)},
            "DEPTH": 4 if row_bytes <= _SMALL_ROW else 2,
            "INDEX": "int" if reach < 1 << 30 else "long long",
            "POINTERS": pointers + "double* parts, " * bool(parts),
            "PARTS": "parts" if parts else "(double*)0",
            "WRITES_PARTS": int(writes_parts),
            "READS_PARTS": int(bool(parts) and not writes_parts),
            **self._code(targets),
        }
        visits_rows = writes_parts or any(self._distances[len(self._sources) :])
        count = self._tiles * (self._chunks if visits_rows else 1) * _THREADS
        device.launch(call, "columns", macros, count, buffers, walk, _THREADS)
        self._steps.add(call)

    def _code(self, targets: Sequence[tuple[Part, str]]) -> dict[str, str]:
        terms = {"length": "Real(walk.length)"}
        terms |= {name: f"stage{at}[lane]" for at, name in enumerate(self._stages)}
        for at, (name, each) in enumerate(self._numbers.items()):
            terms[name] = f"({'long long' if isinstance(each, int) else 'Real'})walk.numbers[{at}]"
        fields, loads, constants = [], [], []
        for at, (name, each) in enumerate(self._sources.items()):
            count = self._width if self._inner[at] else 1
            if self._distances[at]:
                terms[name] = f"Real(row.pack{at}.lanes[lane % {count}])"
                fields.append(f"Pack<{TYPES[each.dtype]}, {count}> pack{at};")
                loads.append(f"pack_at<{count}>({self._element(at)})")
            else:
                terms[name], place = f"value{at}[lane]", f"{self._inner[at]} * (column + lane)"
                constants.append(
                    f"Real value{at}[WIDTH]; LANES {terms[name]} = array{at}[{place}];"
                )
        of_columns, of_rows = [], []
        for at, (part, formula) in enumerate(targets, len(self._sources)):
            value = f"Real({in_terms(formula, terms)})"
            if self._distances[at]:
                of_rows.append(f"write({self._element(at)}, [&](int lane) {{ return {value}; }});")
            else:
                of_columns.append(
                    f"array{at}[column + lane] = static_cast<{TYPES[part.dtype]}>({value});"
                )
        stages = [
            f"Real stage{at}[WIDTH]; LANES stage{at}[lane] = {self._value_of(each, terms)};"
            for at, each in enumerate(self._stages.values())
        ]
        return {
            **{"ROW_FIELDS": " ".join(fields), "ROW_VALUES": ", ".join(loads)},
            **{"COLUMN_VALUES": " ".join(constants), "STAGES": " ".join(stages)},
            **{"COLUMN_OUTPUTS": " ".join(of_columns), "ROW_OUTPUTS": " ".join(of_rows)},
            "TERMS": ", ".join(f"Real({in_terms(each, terms)})" for each, _ in self._sums),
            "ARE_SQUARED": ", ".join(str(each).lower() for _, each in self._sums),
        }

    def _value_of(self, stage: Reduction | str, terms: Mapping[str, str]) -> str:
        if isinstance(stage, str):
            return in_terms(stage, terms)
        at = self._sums.index((stage.centred or stage.formula, False))
        return f"scatter({at}, lane)" if stage.centred else f"Real(sums[{at}][lane])"

    def _element(self, at: int) -> str:
        return f"array{at} + index * Offset(walk.steps[{at}]) + {self._inner[at]} * column"


@cache
def _walk(arrays: int) -> Any:
    names = "columns", "length", "chunks", "chunk_length", "across"
    fields: list[Any] = [(each, c_int64) for each in names]
    fields += [("share", c_double), ("steps", c_int64 * arrays), ("numbers", c_double * _NUMBERS)]
    return type("Walk", (ctypes.Structure,), {"_fields_": fields})
