"""Loads the rig's launch recorder, a fake for kernels that only an AMD GPU can run.

All of hipBLASLt's host code is real: it chooses a kernel and packs its arguments. Nothing computes.
"""

import ctypes
import os
import struct
from ctypes import POINTER, c_char_p, c_size_t, c_uint32, c_void_p
from typing import NamedTuple


class Launch(NamedTuple):
    kernel: str
    grid: tuple
    group: tuple
    arguments: bytes
    stream: int

    def has(self, layout, *values):
        """Whether these values follow one another among the arguments. See `struct`."""
        values = [each.as_raw() if hasattr(each, "as_raw") else each for each in values]
        return struct.pack(f"<{layout}", *values) in self.arguments


LAUNCHES, MODULES = [], []


def execute(launch):
    """Nothing, unless the emulator's tests replace it."""


@ctypes.CFUNCTYPE(None, c_char_p, POINTER(c_uint32), c_void_p, c_size_t, c_void_p)
def _note(kernel, grid, arguments, size, stream):
    packed = ctypes.string_at(arguments, size)
    LAUNCHES.append(Launch(kernel.decode(), tuple(grid[:3]), tuple(grid[3:6]), packed, stream or 0))
    execute(LAUNCHES[-1])


@ctypes.CFUNCTYPE(None, c_char_p)
def _note_module(file):
    MODULES.append(os.fsdecode(file))


_recorder = ctypes.CDLL(os.environ["ROCBIND_TEST_RECORDER"], ctypes.RTLD_GLOBAL)
for _name, _function in ("listener", _note), ("loader", _note_module):
    c_void_p.in_dll(_recorder, f"recorder_{_name}").value = ctypes.cast(_function, c_void_p).value
