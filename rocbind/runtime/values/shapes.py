"""Arithmetic on shapes and strides, for the runtime and for the expressions of specs."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import prod
from operator import mul


def ceil_div(number: int, divisor: int) -> int:
    return -(-number // divisor)


def round_up(number: int, multiple: int) -> int:
    return ceil_div(number, multiple) * multiple


def packed(shape: Sequence[int]) -> tuple[int, ...]:
    """The strides of a contiguous row-major array."""
    strides, stride = [], 1
    for size in reversed(shape):
        strides.append(stride)
        stride *= size
    return tuple(reversed(strides))


def span(shape: Sequence[int], strides: Sequence[int]) -> int:
    """The number of elements from an array's first to its last."""
    if 0 in shape:
        return 0
    return 1 + sum((size - 1) * abs(stride) for size, stride in zip(shape, strides, strict=True))


def steps(shape: Sequence[int], strides: Sequence[int]) -> tuple[tuple[int, int], ...]:
    """The (stride, size) of each axis that matters, innermost first."""
    return tuple(sorted(axis for axis in zip(strides, shape, strict=True) if axis[1] != 1))


def as_one_axis(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, int] | None:
    """The (stride, size) of a single axis that visits the same elements in order, if any does."""
    axes = [axis for axis in zip(strides, shape, strict=True) if axis[1] != 1]
    if any(outer != inner * size for (outer, _), (inner, size) in pairwise(axes)):
        return None
    return axes[-1][0] if axes else 0, prod(shape)


def is_walked_as(
    shape: Sequence[int], strides: Sequence[int], other: Sequence[tuple[int, int]]
) -> bool:
    """Whether an array has these `steps`, with repeats aside and any batch axes taken as one."""
    own = [steps(shape, strides)]
    if batch := as_one_axis(shape[:-2], strides[:-2]):
        own.append(steps((batch[1], *shape[-2:]), (batch[0], *strides[-2:])))
    moving = [[step for step in each if step[0]] for each in (other, *own)]
    return moving[0] in moving[1:]


def regroups(one: Sequence[int], other: Sequence[int]) -> bool:
    """Whether one shape is the other with adjacent axes merged, axes of size 1 aside."""
    first, second = ({1, *accumulate(shape, mul)} for shape in (one, other))
    return prod(one) == prod(other) and (first <= second or second <= first)


def repeats_elements(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether two indices may mean the same memory, as in a broadcast view."""
    covered = 1
    for stride, size in steps(shape, strides):
        if stride < covered:
            return 0 not in shape
        covered += (size - 1) * stride
    return False


def tidy_strides(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, ...]:
    """Give axes of size 1, whose stride is arbitrary, the one that libraries expect."""
    tidy, stride = list(strides), 1
    for axis in reversed(range(len(shape))):
        if shape[axis] == 1:
            tidy[axis] = stride
        stride = max(stride, tidy[axis] * shape[axis])
    return tuple(tidy)
