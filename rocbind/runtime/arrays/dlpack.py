"""DLPack's structures, and its rules for streams and ownership."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_int64, c_uint8, c_uint32, c_uint64, c_void_p
from typing import Any

DEVICE_TYPES = {"cuda": 2, "rocm": 10}
PLATFORMS = {1: "host", 2: "cuda", 3: "host", 10: "rocm", 11: "host", 13: "cuda"}
NO_ORDERING = -1

_READ_ONLY, _COPIED, _PADDED = 1, 2, 4


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int),
        ("device_id", c_int),
        ("ndim", c_int),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Managed(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("context", c_void_p), ("deleter", c_void_p))


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


_is_named, _pointer = (
    ctypes.PYFUNCTYPE(returns, ctypes.py_object, c_char_p)((name, ctypes.pythonapi))
    for name, returns in (("PyCapsule_IsValid", c_int), ("PyCapsule_GetPointer", c_void_p))
)


def stream_argument(address: int, platform: str) -> int:
    """DLPack calls the default stream 1 on CUDA, and 0 on ROCm."""
    return address or (1 if platform == "cuda" else 0)


def open_capsule(capsule: object) -> _Managed | _Versioned:
    for layout, name in ((_Versioned, b"dltensor_versioned"), (_Managed, b"dltensor")):
        if _is_named(capsule, name):
            return layout.from_address(_pointer(capsule, name))
    raise BufferError("__dlpack__ did not return an unused DLPack capsule")


def borrow(producer: Any, stream: int | None) -> tuple[object, Tensor, bool | None]:
    """A capsule, its tensor, and whether that may be written, if it says.

    The capsule is left unused, so its own destructor gives the tensor back.
    """
    try:
        capsule = producer.__dlpack__(stream=stream, max_version=(1, 1))
    except TypeError:  # a producer from before DLPack 1.0
        capsule = producer.__dlpack__(stream=stream)
    managed = open_capsule(capsule)
    if isinstance(managed, _Managed):
        return capsule, managed.tensor, None
    if managed.major != 1:
        raise BufferError(f"DLPack {managed.major} is not supported")
    flags = managed.flags
    if flags & _PADDED:
        raise BufferError("elements that are padded to whole bytes are not supported")
    # Writing to a copy would leave the user's array unchanged.
    return capsule, managed.tensor, not flags & (_READ_ONLY | _COPIED)
