"""Formulas that reduce along axes and use the results, as softmax and the norms do."""

import ctypes
from collections.abc import Collection, Mapping, Sequence
from ctypes import c_double, c_int64
from functools import cache
from math import prod
from typing import Any

from ..runtime.launch.calls import Launch
from ..runtime.launch.series import Part, Series
from ..runtime.values.dtypes import size_in_bytes
from ..runtime.values.shapes import ceil_div, round_up, span
from .columns import try_columns
from .devices import THREADS, device_of
from .elements import TYPES, Divisor, divisor, merged_axes, require_broadcast, width_of
from .row_code import RowCode
from .stages import Outputs, Reduction, Stages, in_passes, names_in

_NUMBERS = 8
_ENOUGH_THREADS = 1 << 18  # to fill a device
_FEWEST_ITEMS, _MOST_ITEMS = 32, 1024  # for one thread; a longer sum would lose digits
_COLUMNS, _MOST_THREADS = 32, 1024
_LONG = 1 << 17  # items in a row, from which few rows are worth more launches
_HELD_BYTES, _SECTOR = 64, 32  # what a thread reads at once, and the least that memory moves


def along(
    steps: Series, axes: Collection[int], stages: Stages, outputs: Outputs, **values: Any
) -> None:
    """Compute the stages for each row along these axes, in float32, and then write the outputs.

    A stage is a named reduction, or a formula for one value. An output of size 1 in all these axes
    gets a value for each row, and one that is None is skipped. Formulas are C++ on the values,
    which are broadcast arrays and numbers, and on earlier stages. `length` counts a row's elements,
    and `row` and `position` count in the order of the first array's memory. Along one axis, a stage
    can read an array `x` at any position, as `x_at(position)`.
    """
    targets = [(part, formula) for part, formula in outputs if part and all(part.shape)]
    if not targets:
        return
    values = {name: each for name, each in values.items() if each is not None}
    arrays = [each for each in values.values() if isinstance(each, Part)] + [e for e, _ in targets]
    sizes = zip(*(each.shape for each in arrays), strict=True)
    shape = tuple(next((size for size in axis if size != 1), 1) for axis in sizes)
    require_broadcast(shape, arrays)
    if try_columns(steps, shape, axes, stages, targets, values):
        return
    rows = _Rows(steps, shape, axes, arrays[0])
    if rows.chunks > 1:  # each pass then needs launches of its own
        formulas: dict[str, Reduction | str] = {}
        for each in in_passes(stages):
            if isinstance(each, dict):
                values |= rows.reduce_in_chunks(formulas, each, values)
            else:
                formulas[each] = stages[each]
        stages = formulas
    rows.launch(stages, targets, values)


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


class _Rows:
    """How threads share the rows of one shape."""

    def __init__(
        self, steps: Series, shape: tuple[int, ...], axes: Collection[int], first: Part
    ) -> None:
        self._steps, self._axes = steps, axes
        self._kept = tuple(1 if at in axes else size for at, size in enumerate(shape))
        self._reduced = tuple(size if at in axes else 1 for at, size in enumerate(shape))
        self._rows, self._length = prod(self._kept), prod(self._reduced)
        (columns, across), (_, within) = (
            merged_axes(e, [first])[0] for e in (self._kept, self._reduced)
        )
        self._is_by_column = 0 < across < within
        self._room = _MOST_THREADS  # for the threads of one row
        if self._is_by_column:
            self._room = THREADS // min(_power_of_two(columns), _COLUMNS)
        each_takes = self._length // self._room
        is_long = self._length * min(columns if self._is_by_column else 1, _COLUMNS) > _LONG
        wanted = min(_ENOUGH_THREADS // (self._rows * self._room), each_takes // _FEWEST_ITEMS)
        self.chunks = max(wanted * is_long, ceil_div(each_takes, _MOST_ITEMS), 1)

    def reduce_in_chunks(
        self, before: Stages, stages: Mapping[str, Reduction], values: Mapping[str, Any]
    ) -> dict[str, Part]:
        scratch = self._steps.scratch
        parts = {name: scratch("float32", (self.chunks, *self._kept)) for name in stages}
        results = {name: scratch("float32", self._kept) for name in stages}
        targets = [(each.seen_as(self._kept), name) for name, each in parts.items()]
        self.launch({**before, **stages}, targets, values, is_by_chunk=True)
        wholes = {f"all_{name}": Reduction(each.kind, name) for name, each in stages.items()}
        outputs = [(e.seen_as((1, *self._kept)), f"all_{name}") for name, e in results.items()]
        along(self._steps, [0], wholes, outputs, **parts)
        return results

    def _share(self, at_once: int, reduces: bool) -> tuple[int, int]:
        """The chunks of a row, and as few threads as can hold one."""
        room = self._room if reduces else min(self._room, THREADS)
        chunks = self.chunks if reduces else ceil_div(self._length or 1, 2 * room * at_once)
        length = ceil_div(self._length, chunks)
        group = _power_of_two(ceil_div(length, at_once))
        if self._is_by_column:  # where threads need barriers to share a row
            filling = _power_of_two(_ENOUGH_THREADS // (self._rows * chunks))
            group = min(group, max(_power_of_two(length // _FEWEST_ITEMS), filling))
        return chunks, min(group, room)

    def launch(
        self,
        stages: Stages,
        targets: Sequence[tuple[Part, str]],
        values: Mapping[str, Any],
        *,
        is_by_chunk: bool = False,
    ) -> None:
        sources = {name: each for name, each in values.items() if isinstance(each, Part)}
        numbers = {name: each for name, each in values.items() if name not in sources}
        arrays = [*sources.values(), *(part for part, _ in targets)]
        device = device_of(self._steps.call.platform.name, self._steps.call.state.device)
        call = Launch(type(device), device, "device")
        buffers = [call.buffer(each, name) for name, each in sources.items()]
        buffers += [call.buffer(e, "output", writes=True, in_place=sources) for e, _ in targets]
        kept, reduced = (merged_axes(each, arrays) for each in (self._kept, self._reduced))
        (size, *inner), width = reduced[0], width_of([*reduced, *kept], buffers)
        reduced[0] = size // width, *(each * width for each in inner)
        # The lanes of each array's items. With none, it has one value for each row.
        lanes = [
            any(each.shape[axis] != 1 for axis in self._axes) * (width if step else 1)
            for each, step in zip(arrays, inner, strict=True)
        ]
        reductions = [each.formula for each in stages.values() if isinstance(each, Reduction)]
        summed = names_in(" ".join(reductions)) if reductions else {*sources}
        item_bytes = sum(
            round_up(size_in_bytes(count, each.dtype), 4)
            for (name, each), count in zip(sources.items(), lanes, strict=False)
            if name in summed
        )
        depth = max(_HELD_BYTES // _power_of_two(item_bytes or 4), 2)
        chunks, group = self._share(depth * width, bool(reductions))
        chunk_length = round_up(ceil_div(self._length, chunks), width)
        if not self._is_by_column:
            side_by_side = _SECTOR // size_in_bytes(width, arrays[0].dtype)
            group = max(group, min(side_by_side, _power_of_two(chunk_length // width)))
        depth = min(depth, max(_power_of_two(ceil_div(chunk_length, group * width)), 4))
        is_held = bool(reductions) and chunk_length <= group * depth * width
        threads, rank = max(group, THREADS), round_up(max(len(kept), len(reduced)), 4)
        walk = _walk(rank, len(arrays))(
            *(divisor(self._rows), self._length, chunks, chunk_length),
            *(group.bit_length() - 1, (threads // group).bit_length() - 1, self._is_by_column),
            *((len(e), *_columns(e)) for e in (kept, reduced)),
            (*numbers.values(),),
        )
        code = RowCode(sources, numbers, lanes, summed if is_held else (), stages)
        spans = [span(each.shape, each.layout.strides) for each in arrays]
        macros = {
            **{"RANK": rank, "ARRAYS": len(arrays), "NUMBERS": _NUMBERS, "WIDTH": width},
            **{"REAL": "float", "DEPTH": depth, "IS_HELD": int(is_held)},
            "THREADS": THREADS if threads == THREADS else _MOST_THREADS,
            "INDEX": "int" if max(self._rows * self._length, *spans) < 1 << 30 else "long long",
            "REDUCED_RANK": len(reduced),
            "POINTERS": "".join(f"{TYPES[e.dtype]}* array{at}, " for at, e in enumerate(arrays)),
            **code.macros(targets, is_by_chunk),
        }
        device.launch(call, "rows", macros, self._rows * chunks * group, buffers, walk, threads)
        self._steps.add(call)


def _columns(axes: Sequence[tuple[int, ...]]) -> tuple[Any, Any]:
    sizes, *strides = zip(*axes, strict=True)
    return tuple(map(divisor, sizes)), tuple(strides)


@cache
def _walk(rank: int, arrays: int) -> Any:
    members: list[Any] = [("rank", c_int64), ("sizes", Divisor * rank)]
    members.append(("strides", c_int64 * rank * arrays))
    axes = type("Axes", (ctypes.Structure,), {"_fields_": members})
    names = "length", "chunks", "chunk_length", "group_bits", "slot_bits", "is_by_column"
    fields: list[Any] = [("rows", Divisor), *((each, c_int64) for each in names)]
    fields += [("kept", axes), ("reduced", axes), ("numbers", c_double * _NUMBERS)]
    return type("Walk", (ctypes.Structure,), {"_fields_": fields})
