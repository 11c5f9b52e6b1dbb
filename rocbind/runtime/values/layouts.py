"""How an array lies in memory."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

from . import shapes
from .dtypes import BITS, size_in_bytes


class Layout(NamedTuple):
    """Strides count elements."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    nbytes: int  # from its first element to its last
    contiguous: bool  # in row-major order
    dense: bool  # in any order, with no gaps
    repeats: bool

    def __str__(self) -> str:
        strides = "" if self.contiguous else f" with strides {self.strides}"
        return f"{self.dtype} {self.shape}{strides}"


@lru_cache(maxsize=1024)
def layout_of(dtype: str, shape: tuple[int, ...], strides: tuple[int, ...] | None) -> Layout:
    if dtype not in BITS:
        raise TypeError(f"arrays of {dtype} are not supported")
    shape, row_major = tuple(shape), shapes.packed(shape)
    if strides in (None, row_major) and min(shape, default=1) > 0:
        return Layout(dtype, shape, row_major, size_in_bytes(prod(shape), dtype), True, True, False)
    strides = row_major if strides is None or 0 in shape else shapes.tidy_strides(shape, strides)
    if min(shape + strides, default=0) < 0:
        raise ValueError("sizes and strides must not be negative")
    span, repeats = shapes.span(shape, strides), shapes.repeats_elements(shape, strides)
    dense = not repeats and span == prod(shape)
    nbytes = size_in_bytes(span, dtype)
    return Layout(dtype, shape, strides, nbytes, strides == row_major, dense, repeats)


@lru_cache(maxsize=1024)
def layout_from_bytes(dtype: str, shape: tuple[int, ...], strides: Sequence[int] | None) -> Layout:
    row_major = layout_of(dtype, shape, None)
    if strides is None:
        return row_major
    size = size_in_bytes(1, dtype)
    if len(strides) != len(shape) or any(stride % size for stride in strides):
        raise ValueError(f"strides {strides} do not step over whole elements of {row_major}")
    return layout_of(dtype, shape, tuple(stride // size for stride in strides))
