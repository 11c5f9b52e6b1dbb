"""Which addresses a plan's checks hold for, and where in C's arguments they go."""

from collections.abc import Sequence
from ctypes import c_void_p
from itertools import combinations
from typing import Any

from ..arrays.memory import Memory

_NOWHERE = [c_void_p()]


class Placement:
    """Buffers are known by their positions."""

    __slots__ = ("apart", "cells", "tied")

    def __init__(self, buffers: Sequence[Memory]) -> None:
        # A position, its cell, the address bits that were read and their values, the least address.
        self.cells: list[tuple[int, Any, int, int, int]] = []
        # Two positions, and bounds that the distance between them must stay outside, or equal.
        self.apart: list[tuple[int, int, int, int]] = []
        self.tied: list[tuple[int, int, int]] = []
        for index, each in enumerate(buffers):
            mask = -1 if each.is_null else each.bits_read
            rule = mask, each.view.address & mask, int(not each.is_null)
            self.cells += [(index, cell, *rule) for cell in each.cells or _NOWHERE]
        sizes = [each.layout.nbytes or 1 if each.layout else 1 for each in buffers]
        for (one, first), (other, second) in combinations(enumerate(buffers), 2):
            if first.writes or second.writes or (first.is_compared and second.is_compared):
                distance = second.view.address - first.view.address
                if -sizes[other] < distance < sizes[one]:  # in place, or interleaved
                    self.tied.append((one, other, distance))
                else:
                    self.apart.append((one, other, -sizes[other], sizes[one]))

    def fill(self, addresses: Sequence[int]) -> bool:
        """Put the addresses in their cells. False if the checks must judge them."""
        for index, cell, mask, bits, least in self.cells:
            cell.value = address = addresses[index]
            if address & mask != bits or address < least:
                return False
        for one, other, low, high in self.apart:
            if low < addresses[other] - addresses[one] < high:
                return False
        for one, other, distance in self.tied:
            if addresses[other] - addresses[one] != distance:
                return False
        return True
