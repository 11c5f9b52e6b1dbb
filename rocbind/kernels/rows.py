"""Formulas that reduce along axes and use the results, as softmax and the norms do."""

import ctypes
from collections.abc import Collection, Mapping, Sequence
from ctypes import c_double, c_int64
from functools import cache, partial
from itertools import compress
from typing import Any

from ..runtime.arrays.memory import Memory
from ..runtime.launch.calls import Launch
from ..runtime.launch.series import Part, Series
from ..runtime.values.dtypes import size_in_bytes
from ..runtime.values.shapes import round_up, span
from .columns import try_columns
from .devices import THREADS, device_of
from .elements import TYPES, Divisor, divisor, merged_axes, require_broadcast, width_of
from .row_code import RowCode
from .row_sharing import MOST_THREADS, Sharing
from .stages import Outputs, Reduction, Stages, in_passes, names_in

_NUMBERS = 8
_WORTH_RAGGED_ENDS = 1024  # elements in a row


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
    if rows.sharing.chunks > 1:  # each pass then needs launches of its own
        formulas: dict[str, Reduction | str] = {}
        for each in in_passes(stages):
            if isinstance(each, dict):
                values |= rows.reduce_in_chunks(formulas, each, values)
            else:
                formulas[each] = stages[each]
        stages = formulas
    rows.launch(stages, targets, values)


class _Rows:
    def __init__(
        self, steps: Series, shape: tuple[int, ...], axes: Collection[int], first: Part
    ) -> None:
        self._steps, self._axes, self.sharing = steps, axes, Sharing(shape, axes, first)

    def reduce_in_chunks(
        self, before: Stages, stages: Mapping[str, Reduction], values: Mapping[str, Any]
    ) -> dict[str, Part]:
        scratch, kept = self._steps.scratch, self.sharing.kept
        parts = {name: scratch("float32", (self.sharing.chunks, *kept)) for name in stages}
        results = {name: scratch("float32", kept) for name in stages}
        targets = [(each.seen_as(kept), name) for name, each in parts.items()]
        self.launch({**before, **stages}, targets, values, is_by_chunk=True)
        wholes = {f"all_{name}": Reduction(each.kind, name) for name, each in stages.items()}
        outputs = [(e.seen_as((1, *kept)), f"all_{name}") for name, e in results.items()]
        along(self._steps, [0], wholes, outputs, **parts)
        return results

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
        sharing = self.sharing
        kept, reduced = (merged_axes(each, arrays) for each in (sharing.kept, sharing.reduced))
        varying = [any(each.shape[axis] != 1 for axis in self._axes) for each in arrays]
        (size, *inner), (width, is_ragged) = reduced[0], _packing(kept, reduced, buffers, varying)
        reduced[0] = size // width, *(each * width for each in inner)
        lanes = [
            varies * (width if step else 1) for varies, step in zip(varying, inner, strict=True)
        ]
        reductions = [each.formula for each in stages.values() if isinstance(each, Reduction)]
        summed = names_in(" ".join(reductions))
        sizes = {
            name: round_up(size_in_bytes(count, each.dtype), 4)
            for (name, each), count in zip(sources.items(), lanes, strict=False)
        }
        places = sharing.length + (width - 1) * is_ragged
        share = partial(sharing.share, places, width, reduces=bool(reductions))
        chunks, length, group, depth = share(sum(sizes[name] for name in summed & sizes.keys()))
        if not (is_held := bool(reductions) and length <= group * depth * width):
            chunks, length, group, depth = share(sum(sizes.values()))
        threads, rank = max(group, THREADS), round_up(max(len(kept), len(reduced)), 4)
        walk = _walk(rank, len(arrays))(
            *(divisor(sharing.rows), sharing.length, chunks, length),
            *(group.bit_length() - 1, (threads // group).bit_length() - 1, sharing.is_by_column),
            *((len(e), *_columns(e)) for e in (kept, reduced)),
            (*numbers.values(),),
        )
        code = RowCode(sources, numbers, lanes, summed if is_held else (), stages)
        spans = [span(each.shape, each.layout.strides) for each in arrays]
        macros = {
            **{"RANK": rank, "ARRAYS": len(arrays), "NUMBERS": _NUMBERS, "WIDTH": width},
            **{"DEPTH": depth, "IS_HELD": int(is_held), "IS_RAGGED": int(is_ragged)},
            **{"REAL": "float", "THREADS": THREADS if threads == THREADS else MOST_THREADS},
            "INDEX": "int" if max(sharing.rows * places, *spans) < 1 << 30 else "long long",
            "REDUCED_RANK": len(reduced),
            "POINTERS": "".join(f"{TYPES[e.dtype]}* array{at}, " for at, e in enumerate(arrays)),
            **code.macros(targets, is_by_chunk),
        }
        device.launch(call, "rows", macros, sharing.rows * chunks * group, buffers, walk, threads)
        self._steps.add(call)


def _packing(
    kept: Sequence[tuple[int, ...]],
    reduced: Sequence[tuple[int, ...]],
    buffers: Sequence[Memory],
    varying: Sequence[bool],
) -> tuple[int, bool]:
    """The width of a pack, and whether rows are ragged, as those of an odd length are.

    That takes long rows which start at the same places in every array.
    """
    width, (size, *inner) = width_of([*reduced, *kept], buffers), reduced[0]
    are_alike = all(len({*compress(axis[1:], varying)}) == 1 for axis in kept)
    is_long = len(reduced) == 1 and size >= _WORTH_RAGGED_ENDS
    if width < 4 and is_long and are_alike and varying[0] and inner == varying:
        wider = width_of(reduced, buffers, may_leave_some=True)
        return wider, wider > width
    return width, False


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
