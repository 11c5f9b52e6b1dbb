"""Reads an array of any other library, through DLPack or `__cuda_array_interface__`."""

from collections.abc import Mapping
from ctypes import c_int64
from typing import Any

from ..values import check
from ..values.dtypes import DLPACK_TYPES, size_in_bytes
from ..values.layouts import Layout, layout_from_bytes, layout_of
from . import dlpack, streams
from .streams import StreamRef
from .views import View, unflipped


def read(array: Any, stream: StreamRef | None) -> View:
    if hasattr(array, "__dlpack__") and hasattr(array, "__dlpack_device__"):
        return _read_dlpack(array, stream or streams.DEFAULT)
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is not None:
        try:
            return _read_interface(array, interface)
        except KeyError as key:
            raise ValueError(f"its __cuda_array_interface__ lacks {key}") from None
    raise TypeError(
        f"a {type(array).__name__} is not an array: it offers neither DLPack nor "
        "__cuda_array_interface__"
    )


_DLPACK_NAMES = {code: name for name, code in DLPACK_TYPES.items()}


def _read_dlpack(array: Any, stream: StreamRef) -> View:
    device_type, device = array.__dlpack_device__()
    platform = dlpack.PLATFORMS.get(device_type)
    if platform is None:
        raise ValueError(f"memory of DLPack device type {int(device_type)} is not supported")
    on_host = platform == "host"
    number = None if on_host else dlpack.stream_argument(stream.address, platform)
    capsule, tensor, writable = dlpack.borrow(array, number)
    kind = (tensor.code, tensor.bits)
    dtype = _DLPACK_NAMES.get(kind, f"DLPack type {kind}")
    dtype, shape = (
        dtype + f"_x{tensor.lanes}" * (tensor.lanes != 1),
        tuple(tensor.shape[: tensor.ndim]),
    )
    offset, strides, twist = unflipped(
        shape, tuple(tensor.strides[: tensor.ndim]) if tensor.strides else ()
    )
    layout = layout_of(dtype, shape, strides or None)
    address = (tensor.data or 0) + tensor.byte_offset + size_in_bytes(offset, dtype)
    if writable is None:  # an unversioned capsule does not say
        writable = not on_host and not _interface_of(array).get("data", (0, True))[1]
    place = _aligned(address, layout), layout, platform, device
    return View(*place, stream, (array, capsule), writable=writable, twist=twist)


def _interface_of(array: object) -> Mapping[str, Any]:
    try:
        return getattr(array, "__cuda_array_interface__", {})
    except RuntimeError:  # for a type that it cannot name
        return {}


_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}


def _read_interface(array: object, interface: Mapping[str, Any]) -> View:
    if interface.get("mask") is not None:
        raise ValueError("masked arrays are not supported")
    typestr = interface["typestr"]
    order, kind, size = typestr[0], typestr[1], typestr[2:]
    if order == ">" or kind not in "iufcb":
        raise TypeError(f"arrays of {typestr!r} are not supported")
    dtype = "bool" if kind == "b" else f"{_KINDS[kind]}{8 * int(size)}"
    shape = check.integers(interface["shape"], c_int64, "its shape", 0)
    offset, strides, twist = 0, interface.get("strides"), None
    if strides is not None:
        strides = check.integers(strides, c_int64, "its strides")
        if len(strides) == len(shape):
            offset, strides, twist = unflipped(shape, strides)
    layout = layout_from_bytes(dtype, shape, strides)
    address, read_only = interface["data"]
    stream = interface.get("stream")
    if stream is not None:
        stream = StreamRef(check.address(stream, "its stream"))
    address = _aligned(check.address(address, "its address") + offset, layout)
    return View(address, layout, stream=stream, owner=array, writable=not read_only, twist=twist)


def _aligned(address: int, layout: Layout) -> int:
    size = size_in_bytes(1, layout.dtype)
    # A complex number is a pair of numbers.
    if address % (size // 2 if layout.dtype.startswith("complex") else size):
        raise ValueError(f"its address {address:#x} is not aligned for {layout.dtype}")
    return address
