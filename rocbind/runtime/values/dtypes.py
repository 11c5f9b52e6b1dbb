"""Element types, known by name so that NumPy need not have them, nor be imported."""

import math
import struct
from numbers import Complex, Real
from typing import Any

# DLPack's type code and the size in bits.
DLPACK_TYPES = {
    **{f"int{bits}": (0, bits) for bits in (4, 8, 16, 32, 64)},
    **{f"uint{bits}": (1, bits) for bits in (4, 8, 16, 32, 64)},
    **{f"float{bits}": (2, bits) for bits in (16, 32, 64)},
    "bfloat16": (4, 16),
    **{f"complex{bits}": (5, bits) for bits in (32, 64, 128)},
    "bool": (6, 8),
    "float8_e4m3fn": (10, 8),
    "float8_e4m3fnuz": (11, 8),
    "float8_e5m2": (12, 8),
    "float8_e5m2fnuz": (13, 8),
    "float8_e8m0fnu": (14, 8),
    "float6_e2m3fn": (15, 6),
    "float6_e3m2fn": (16, 6),
    "float4_e2m1fn": (17, 4),
}
BITS = {name: bits for name, (_, bits) in DLPACK_TYPES.items()}
BITS |= {f"{name}_x2": 2 * bits for name, bits in BITS.items()}  # pairs: complex, or packed
BITS["pointer"] = 64

_STRUCT_CODES = {
    "float16": "e",
    "float32": "f",
    "float64": "d",
    "complex32": "ee",
    "complex64": "ff",
    "complex128": "dd",
    **dict(zip(("int8", "int16", "int32", "int64"), "bhiq", strict=True)),
    **dict(zip(("uint8", "uint16", "uint32", "uint64"), "BHIQ", strict=True)),
}


def size_in_bytes(count: int, dtype: str) -> int:
    return (count * BITS[dtype] + 7) // 8


def can_hold(buffer: str, elements: str) -> bool:
    """Whether a buffer of one dtype may carry elements of another. `uint8` is plain bytes."""
    if elements == "pointer":
        return buffer in ("int64", "uint64", "uint8")
    return buffer in (elements, "uint8", f"{elements}_x2") or elements == f"{buffer}_x2"


def pack(value: Any, dtype: str, name: str) -> bytes:
    """A number as C reads it through a pointer to `dtype`.

    A short one is repeated, as some libraries also read it as a `float`, to test it for zero.
    Padded with zeros it would be a subnormal number, which a processor can be set to flush.
    """
    if dtype == "bfloat16":
        single = int.from_bytes(pack(value, "float32", name)[:4], "little")
        half = 0x7FC0 if math.isnan(value) else (single + 0x7FFF + (single >> 16 & 1)) >> 16
        if half & 0x7FFF == 0x7F80 and math.isfinite(value):
            raise OverflowError(f"{name}: {value} does not fit in bfloat16")
        return struct.pack("<H", half) * 4
    code = _STRUCT_CODES.get(dtype)
    if code is None:
        raise TypeError(f"{name}: a number cannot be passed as {dtype}")
    parts: tuple[Any, ...] = (value,)
    if isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not bool")
    if len(code) == 2 and isinstance(value, Complex):
        parts = (value.real, value.imag)
    elif type(value) not in (float, int) and not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    elif code not in "efd":
        if value % 1 != 0:
            raise ValueError(f"{name} must be a whole number for {dtype}, not {value}")
        parts = (int(value),)
    try:
        packed = struct.pack(f"<{code}", *parts)
    except (OverflowError, struct.error):
        raise OverflowError(f"{name}: {value} does not fit in {dtype}") from None
    return packed * (8 // len(packed) or 1)
