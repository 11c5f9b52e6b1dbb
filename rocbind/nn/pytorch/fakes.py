"""A task's outputs with no values in them, for tracing. Their sizes may be symbols."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import torch

from ...runtime.arrays.memory import NULL
from ...runtime.arrays.views import View
from ...runtime.launch.series import Part
from ...runtime.values.layouts import Layout, layout_of
from ..recording import Outputs
from ..tasks import Task

_GROWTH = 315 << 32  # far beyond any stride, and a multiple of the usual counts of groups


def unwritten(task: Task) -> list[Any]:
    layouts = _layouts(task, {})
    if task.needs:
        inputs = zip(task.arrays[1:], task.needs, strict=False)
        shapes = [each.shape for each, is_needed in inputs if is_needed]
    else:
        shapes = _symbolic_shapes(task, layouts)
    new, updated = task.arrays[0].new_empty_strided, [task.arrays[at] for at in task.updated]
    outputs = [
        new(shape, _dense(shape, each.strides), dtype=getattr(torch, each.dtype))
        for each, shape in zip(layouts, shapes, strict=True)
    ]
    return outputs + [torch.empty_like(each) for each in updated if each is not None]


def _example(size: Any) -> int:
    """The size in the call that is being traced. `int` would tie the graph to it."""
    return int(getattr(getattr(size, "node", None), "hint", None) or size)


def _dense(shape: Sequence[Any], model: Sequence[Any]) -> list[Any]:
    """Strides with no gaps, in the order of the model's."""
    strides, step = [0] * len(shape), 1
    for axis in sorted(reversed(range(len(shape))), key=model.__getitem__):
        strides[axis], step = step, step * shape[axis]
    return strides


def _layouts(task: Task, growth: Mapping[int, int]) -> list[Layout]:
    """The outputs' layouts, if the symbols that have these sizes grow by so much."""

    def size_of(size: Any) -> int:
        return size if type(size) is int else _example(size) + growth.get(_example(size), 0)

    def part_of(tensor: Any) -> Part:
        shape, strides = [*map(size_of, tensor.shape)], [*map(_example, tensor.stride())]
        strides = _dense(shape, strides) if growth else strides
        dtype = str(tensor.dtype)[len("torch.") :]
        return Part(NULL, View(0, layout_of(dtype, (*shape,), (*strides,))))

    parts = [None if each is None else part_of(each) for each in task.arrays]
    noted: Outputs = task.start(parts, Outputs)[0]
    return noted.layouts


def _symbolic_shapes(task: Task, layouts: Sequence[Layout]) -> list[list[Any]]:
    """An operation computes with integers, so each symbol is varied to see what follows it."""
    symbols: dict[int, Any] = {}
    for size in (e for each in task.arrays if each is not None for e in each.shape):
        if type(size) is not int:  # those that are equal may have to be, so they vary together
            bool(symbols.setdefault(_example(size), size) == size)  # which guards the graph
    sizes: list[Any] = [size for each in layouts for size in each.shape]
    for example, symbol in symbols.items():
        try:
            terms = _terms(task, example, symbol - example)
        except ValueError:  # it must fit some fixed size
            int(symbol)  # which ties the graph to it
        else:
            sizes = [size + term for size, term in zip(sizes, terms, strict=True)]
    rest = iter(sizes)
    return [[next(rest) for _ in each.shape] for each in layouts]


def _terms(task: Task, example: int, change: Any) -> list[Any]:
    """How each size of the outputs changes: by a multiple, or once in each stride."""

    def changes(growth: int) -> list[int]:
        pairs = zip(_layouts(task, {}), _layouts(task, {example: growth}), strict=True)
        return [new - old for a, b in pairs for old, new in zip(a.shape, b.shape, strict=True)]

    terms = []
    for at, grown in enumerate(changes(_GROWTH)):
        if grown % _GROWTH == 0:
            terms.append(grown // _GROWTH * change)
        else:
            stride = round(_GROWTH / grown)
            first = next(each for each in count(1) if changes(each)[at])
            terms.append((change + stride - first) // stride)
    return terms
