"""Formulas on the elements of arrays, as launches of a series."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import c_double, c_int32, c_int64, c_uint32
from functools import cache
from itertools import compress
from math import gcd, isqrt, prod
from typing import Any

from ..runtime.arrays.memory import Memory
from ..runtime.launch.calls import Launch
from ..runtime.launch.numbers import Number
from ..runtime.launch.series import Part, Series
from ..runtime.values.dtypes import size_in_bytes
from ..runtime.values.shapes import ceil_div, round_up
from .stages import in_terms

TYPES = {"float16": "float16", "bfloat16": "bfloat16", "float32": "float", "float64": "double"}
TYPES |= {"int8": "signed char", "int32": "int", "uint32": "unsigned", "int64": "long long"}
TYPES |= {"bool": "bool", "uint8": "unsigned char"}
_NEED_DOUBLES = {"float64", "int32", "int64"}
_NUMBERS = 4
LONGEST_TABLE = 512
_FEWEST_SAMPLES, _MOST_SAMPLES = 32, 512
_WORTH_A_TAIL = 1 << 20  # elements in a row, from which an odd end gets a launch of its own


class Divisor(ctypes.Structure):
    _fields_ = [("size", c_int64), ("factor", c_uint32), ("shift", c_uint32)]


def divisor(size: int) -> Divisor:
    shift = 31 + max(size - 1, 0).bit_length()
    return Divisor(size, ceil_div(1 << shift, max(size, 1)), shift)


class _Setting(Number):
    def __init__(self, numbers: Any, place: int) -> None:
        self._numbers, self._place = numbers, place

    def set(self, value: Any) -> None:
        self._numbers[self._place] = float(value)


def compute(steps: Series, target: Part, formula: str, **values: Any) -> Part:
    """Set each element to a C++ expression on arrays, which are broadcast, and numbers.

    It computes in float32 if that holds every array's values, else in float64; in uint32 for such
    a target. `index` counts the elements, and the value named `table` is a sequence of integers.
    """
    return _launch(steps, target, target.shape, formula, values) if all(target.shape) else target


def estimate_mean(steps: Series, target: Part, formula: str, **values: Any) -> Part:
    """Like `compute`, but average a sample along the axes in which the target has size 1.

    With s samples of n, it is at most sqrt(n / s) deviations from the mean.
    """
    shapes = [each.shape for each in values.values() if isinstance(each, Part)]
    return _launch(steps, target, [*map(max, target.shape, *shapes)], formula, values)


def _launch(
    steps: Series,
    target: Part,
    shape: Sequence[int],
    formula: str,
    values: Mapping[str, Any],
    first: int = 0,
) -> Part:
    from .devices import device_of  # slow to import, and most programs need no correction

    sources = {name: each for name, each in values.items() if isinstance(each, Part)}
    numbers = {name: each for name, each in values.items() if name not in sources}
    table = (*numbers.pop("table", ()),)
    room = LONGEST_TABLE if table else 2
    arrays = [target, *sources.values()]
    require_broadcast(shape, arrays)
    device = device_of(steps.call.platform.name, steps.call.state.device)
    call = Launch(type(device), device, "device")
    buffers = [call.buffer(target, "target", writes=True, in_place=sources)]
    buffers += [call.buffer(each, name) for name, each in sources.items()]
    axes, each_has = merged_axes(shape, arrays), prod(shape) // prod(target.shape)
    is_long = len(axes) == 1 and axes[0][0] >= _WORTH_A_TAIL
    width = width_of(axes, buffers, is_long) if each_has == 1 and not first else 1
    (size, *inner), count = axes[0], prod(target.shape) // width
    sizes, *strides = zip((size // width, *(e * width for e in inner)), *axes[1:], strict=True)
    rank = round_up(len(axes), 3)
    samples = min(each_has, max(_FEWEST_SAMPLES, isqrt(each_has)), _MOST_SAMPLES)
    walk = _walk(rank, len(arrays), room)(
        first, count, len(axes), samples, each_has // samples * count, sizes, tuple(strides)
    )
    walk.table[: len(table)] = table
    counts = [width if each else 1 for each in inner]  # one value serves all lanes, if broadcast
    terms = {
        name: f"Real(pack_at<{counts[at]}>(source{at} + at[{at}]).lanes[lane % {counts[at]}])"
        for at, name in enumerate(sources, 1)
    }
    terms |= {name: f"Real(walk.numbers[{at}])" for at, name in enumerate(numbers)}
    terms["table"] = "walk.table"
    real = "double" if any(each.dtype in _NEED_DOUBLES for each in arrays) else "float"
    macros = {
        **{"RANK": rank, "ARRAYS": len(arrays), "NUMBERS": _NUMBERS, "WIDTH": width},
        "TABLE": room,
        "REAL": "unsigned" if target.dtype == "uint32" else real,
        "INDEX": "int" if prod(shape) < 1 << 31 else "long long",
        "IS_SAMPLED": int(each_has > 1),
        "TARGET": TYPES[target.dtype],
        "SOURCES": "".join(
            f"const {TYPES[e.dtype]}* source{at}, " for at, e in enumerate(sources.values(), 1)
        ),
        "FORMULA": in_terms(formula, terms),
    }
    stored = device.launch(call, "elements", macros, count - first, buffers, walk)
    for at, each in enumerate(numbers.values()):
        steps.set_number(_Setting(stored.numbers, at), each)
    steps.add(call)
    return _launch(steps, target, shape, formula, values, count * width) if size % width else target


def width_of(
    axes: Sequence[tuple[int, ...]], buffers: Sequence[Memory], may_leave_some: bool = False
) -> int:
    """Return how many neighbouring elements one thread can take at once."""
    (size, *inner), *outer = axes
    if inner[0] != 1 or max(inner) > 1:
        return 1
    strides = [each[at] for each in outer for at, step in enumerate(inner, 1) if step]
    are_narrow = all(size_in_bytes(1, e.described.dtype) < 4 for e in compress(buffers, inner))
    width = gcd(8 if are_narrow else 4, 0 if may_leave_some else size, *strides)
    for each in compress(buffers, inner):
        while not each.aligned_to(size_in_bytes(width, each.described.dtype)) and width > 1:
            width //= 2
    return width


def require_broadcast(shape: Sequence[int], arrays: Sequence[Part]) -> None:
    for each in arrays:
        if not all(own in (1, size) for own, size in zip(each.shape, shape, strict=True)):
            raise ValueError(f"{each.layout} does not broadcast to {tuple(shape)}")


def merged_axes(shape: Sequence[int], arrays: Sequence[Part]) -> list[tuple[int, ...]]:
    """Merge axes where possible. Return each one's size, and its stride in every array."""
    given = [
        (size, *(each.layout.strides[at] * (each.shape[at] > 1) for each in arrays))
        for at, size in enumerate(shape)
        if size > 1
    ]
    axes: list[tuple[int, ...]] = []
    for axis in sorted(given, key=lambda each: (each[1] == 0, each[1:])):
        size, *steps = axes[-1] if axes else (0,)
        if axes and axis[1:] == tuple(size * step for step in steps):
            axes[-1] = size * axis[0], *steps
        else:
            axes.append(axis)
    return axes or [(1, *[0] * len(arrays))]


@cache
def _walk(rank: int, arrays: int, room: int) -> Any:
    fields: list[Any] = [(e, c_int64) for e in ("first", "count", "rank", "samples", "sample_step")]
    fields += [("sizes", c_int64 * rank), ("strides", c_int64 * rank * arrays)]
    fields += [("numbers", c_double * _NUMBERS), ("table", c_int32 * room)]
    return type("Walk", (ctypes.Structure,), {"_fields_": fields})
