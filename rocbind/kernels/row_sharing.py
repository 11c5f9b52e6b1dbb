"""How threads share the rows of one shape."""

from collections.abc import Collection
from math import prod
from typing import NamedTuple

from ..runtime.launch.series import Part
from ..runtime.values.dtypes import size_in_bytes
from ..runtime.values.shapes import ceil_div, round_up
from .devices import THREADS
from .elements import merged_axes

MOST_THREADS = 1024
_ENOUGH_THREADS = 1 << 18  # to fill a device
_FEWEST_ITEMS, _MOST_ITEMS = 32, 1024  # for one thread; a longer sum would lose digits
_COLUMNS = 32
_LONG = 1 << 17  # items in a row, from which few rows are worth more launches
_HELD_BYTES, _SECTOR = 64, 32  # what a thread reads at once, and the least that memory moves


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


class Share(NamedTuple):
    chunks: int
    chunk_length: int
    group: int  # the threads of one chunk
    depth: int  # the packs that a thread reads at once


class Sharing:
    def __init__(self, shape: tuple[int, ...], axes: Collection[int], first: Part) -> None:
        self.kept = tuple(1 if at in axes else size for at, size in enumerate(shape))
        self.reduced = tuple(size if at in axes else 1 for at, size in enumerate(shape))
        self.rows, self.length, self._dtype = prod(self.kept), prod(self.reduced), first.dtype
        (columns, across), (_, within) = (
            merged_axes(each, [first])[0] for each in (self.kept, self.reduced)
        )
        self.is_by_column = 0 < across < within
        side_by_side = min(_power_of_two(columns), _COLUMNS) if self.is_by_column else 1
        self._room = THREADS // side_by_side if self.is_by_column else MOST_THREADS
        each_takes, is_long = self.length // self._room, self.length * side_by_side > _LONG
        wanted = min(_ENOUGH_THREADS // (self.rows * self._room), each_takes // _FEWEST_ITEMS)
        self.chunks = max(wanted * is_long, ceil_div(each_takes, _MOST_ITEMS), 1)  # of a reduction

    def share(self, places: int, width: int, item_bytes: int, *, reduces: bool) -> Share:
        """As few threads as can hold a row of so many places."""
        depth = max(_HELD_BYTES // _power_of_two(item_bytes or 4), 2)
        room = self._room if reduces else min(self._room, THREADS)
        chunks = self.chunks if reduces else ceil_div(places or 1, 2 * room * depth * width)
        length = round_up(ceil_div(places, chunks), width)
        packs = length // width
        group = _power_of_two(ceil_div(packs, depth))
        if self.is_by_column:  # where threads need barriers to share a row
            filling = _power_of_two(_ENOUGH_THREADS // (self.rows * chunks))
            group = min(group, max(_power_of_two(length // _FEWEST_ITEMS), filling))
        else:
            neighbours = _SECTOR // size_in_bytes(width, self._dtype)
            group = max(group, min(neighbours, _power_of_two(packs)))
        group = min(group, room)
        return Share(
            chunks, length, group, min(depth, max(_power_of_two(ceil_div(packs, group)), 4))
        )
