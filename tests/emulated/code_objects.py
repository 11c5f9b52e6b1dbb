"""Finds a kernel in hipBLASLt's code objects, and lays it out in memory as a loader would."""

import ctypes
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

_LOADED, _SYMBOL_TABLES = 1, (2, 11)


class Kernel(NamedTuple):
    entry: int
    lanes: int
    resources: int  # the second word of its settings
    properties: int  # which user registers it expects
    argument_bytes: int


def _unpacked(data):
    if data.startswith(b"CCOB"):  # a compressed bundle
        zstd, frame = ctypes.CDLL("libzstd.so.1"), data[data.index(b"\x28\xb5\x2f\xfd") :]
        zstd.ZSTD_getFrameContentSize.restype = ctypes.c_size_t
        size = zstd.ZSTD_getFrameContentSize(frame, ctypes.c_size_t(len(frame)))
        whole = ctypes.create_string_buffer(size)
        zstd.ZSTD_decompress(whole, ctypes.c_size_t(size), frame, ctypes.c_size_t(len(frame)))
        data = whole.raw
    if not data.startswith(b"__CLANG_OFFLOAD_BUNDLE__"):
        return data
    at = 32
    while True:
        start, size, length = struct.unpack_from("<3Q", data, at)
        if b"gfx1201" in data[at + 24 : at + 24 + length]:
            return data[start : start + size]
        at += 24 + length


@cache
def _loaded(path):
    """Its memory, and the offset of each symbol in that."""
    elf = _unpacked(Path(path).read_bytes())
    segments_at, sections_at = struct.unpack_from("<2Q", elf, 32)
    segment_count, _, section_count = struct.unpack_from("<3H", elf, 56)
    segments = [
        struct.unpack_from("<2I6Q", elf, segments_at + 56 * e) for e in range(segment_count)
    ]
    image = bytearray(max(each[3] + each[6] for each in segments) + 64)
    for kind, _, offset, address, _, size, *_ in segments:
        if kind == _LOADED:
            image[address : address + size] = elf[offset : offset + size]
    sections = [
        struct.unpack_from("<2I4Q2I2Q", elf, sections_at + 64 * e) for e in range(section_count)
    ]
    symbols = {}
    for _, kind, _, _, offset, size, names, *_ in sections:
        table = elf[offset : offset + size] if kind in _SYMBOL_TABLES else b""
        for name, *_, value, _ in struct.iter_unpack("<I2BH2Q", table):
            start = sections[names][4] + name
            symbols[elf[start : elf.index(0, start)].decode()] = value
    return (ctypes.c_char * len(image)).from_buffer(image), symbols


def find(name, paths):
    for path in filter(Path.exists, map(Path, reversed(paths))):
        image, symbols = _loaded(path)
        if (at := symbols.get(f"{name}.kd")) is not None:
            argument_bytes, _, entry = struct.unpack_from("<2Iq", image, at + 8)
            resources, properties = struct.unpack_from("<IH", image, at + 52)
            lanes = 32 if properties >> 10 & 1 else 64
            return Kernel(
                ctypes.addressof(image) + at + entry, lanes, resources, properties, argument_bytes
            )
    raise LookupError(f"no code object has {name}")
