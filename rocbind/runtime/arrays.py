"""Array intake: where an array of any library is, how it lies, and when it is ready."""

import sys
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_int64
from functools import cache, lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

from . import check, dlpack, shapes, streams
from .dtypes import BITS, DLPACK_TYPES, can_hold
from .streams import Queue


class _DLPackArray(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class _InterfaceArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Mapping[str, Any]: ...


ArrayLike: TypeAlias = _DLPackArray | _InterfaceArray
Buffer: TypeAlias = ArrayLike | int


class Layout(NamedTuple):
    """How an array lies in memory. Strides count elements."""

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
    strides = row_major if strides is None or 0 in shape else shapes.tidy_strides(shape, strides)
    if min(shape + strides, default=0) < 0:
        raise ValueError("arrays with negative strides are not supported")
    span, repeats = shapes.span(shape, strides), shapes.repeats_elements(shape, strides)
    dense = not repeats and span == shapes.prod(shape)
    nbytes = shapes.size_in_bytes(span, dtype)
    return Layout(dtype, shape, strides, nbytes, strides == row_major, dense, repeats)


class View:
    """An array as one call sees it. A raw address has no layout, and nothing is known of it."""

    __slots__ = (
        "address",
        "current",
        "device",
        "layout",
        "owner",
        "platform",
        "source",
        "stream",
        "writable",
    )

    def __init__(
        self,
        source: object,
        address: int,
        layout: Layout | None = None,
        platform: str | None = None,
        device: int | None = None,
        stream: Queue | None = None,
        *,
        writable: bool = True,
        current: bool = False,
        owner: object = None,
    ) -> None:
        self.source = source
        self.address = address
        self.layout = layout
        self.platform = platform  # "cuda", "rocm", "host", or None where the array does not say
        self.device = device
        self.stream = stream  # the data is ready for work on this stream
        self.writable = writable
        self.current = current  # whether that is its framework's current stream
        self.owner = owner  # what keeps the memory alive, beside the source

    @property
    def _as_parameter_(self) -> int:
        return self.address

    @property
    def described(self) -> Layout:
        if self.layout is None:
            raise TypeError("a raw address has no shape or type; an array is needed")
        return self.layout

    @property
    def is_address(self) -> bool:
        return self.layout is None

    @property
    def alignment(self) -> int:
        return self.address & -self.address or sys.maxsize

    def holds(self, nbytes: int, dtype: str = "") -> bool:
        """Whether this is a buffer of at least that size and, if one is given, of that type."""
        layout = self.layout
        if layout is None:
            return self.address != 0
        return layout.nbytes >= nbytes and (not dtype or can_hold(layout.dtype, dtype))


NULL = View(None, 0)
Reader: TypeAlias = Callable[[Any, Queue | None], View]


def view(array: Any, name: str, stream: Queue | None = None) -> View:
    """Take an array in. A DLPack producer makes it ready on `stream`, or on the default one."""
    try:
        return _reader_for(array.__class__)(array, stream)
    except TypeError as failure:
        raise TypeError(f"{name}: {failure}") from None
    except (ValueError, BufferError) as failure:
        raise ValueError(f"{name}: {failure}") from None
    except OverflowError as failure:
        raise OverflowError(f"{name}: {failure}") from None


@lru_cache(maxsize=256)
def _reader_for(cls: type) -> Reader:
    if hasattr(cls, "_rocbind_view"):
        own: Reader = cls._rocbind_view
        return own
    # A framework whose array we hold has been imported, so none is imported here.
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and issubclass(cls, torch.Tensor):
        return _torch_reader(torch)
    if cupy is not None and issubclass(cls, cupy.ndarray):
        return _cupy_reader(cupy)
    return _read_protocols


def _torch_reader(torch: Any) -> Reader:
    platform = "rocm" if torch.version.hip else "cuda"
    dtype_name = cache(lambda dtype: str(dtype).removeprefix("torch."))
    # The private function is some sixty times faster.
    current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
        lambda device: torch.cuda.current_stream(device).cuda_stream
    )

    def read(tensor: Any, stream: Queue | None) -> View:
        if tensor.layout is not torch.strided or tensor.is_conj() or tensor.is_neg():
            raise ValueError("the memory of a sparse, conjugated or negated tensor cannot be used")
        layout = layout_of(dtype_name(tensor.dtype), tensor.shape, tensor.stride())
        if not tensor.is_cuda:
            return View(tensor, tensor.data_ptr(), layout, "host")
        device = tensor.get_device()
        queue = Queue(current_stream(device), torch)  # PyTorch never destroys its streams
        return View(tensor, tensor.data_ptr(), layout, platform, device, queue, current=True)

    return read


def _cupy_reader(cupy: Any) -> Reader:
    platform = "rocm" if cupy.cuda.runtime.is_hip else "cuda"
    dtype_name = cache(lambda dtype: dtype.name)

    def read(array: Any, stream: Queue | None) -> View:
        data = array.data
        layout = _layout_from_bytes(dtype_name(array.dtype), array.shape, array.strides)
        device = data.device_id
        current = cupy.cuda.get_current_stream(device)
        queue = Queue(streams.translate(current.ptr, platform), current)
        return View(array, data.ptr, layout, platform, device, queue, current=True)

    return read


@lru_cache(maxsize=1024)
def _layout_from_bytes(dtype: str, shape: tuple[int, ...], strides: Sequence[int] | None) -> Layout:
    row_major = layout_of(dtype, shape, None)
    if strides is None:
        return row_major
    size = shapes.size_in_bytes(1, dtype)
    if len(strides) != len(shape) or any(stride % size for stride in strides):
        raise ValueError(f"strides {strides} do not step over whole elements of {row_major}")
    return layout_of(dtype, shape, tuple(stride // size for stride in strides))


def _read_protocols(array: Any, stream: Queue | None) -> View:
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


def _read_dlpack(array: Any, stream: Queue) -> View:
    device_type, device = array.__dlpack_device__()
    platform = dlpack.PLATFORMS.get(device_type)
    if platform is None:
        raise ValueError(f"memory of DLPack device type {int(device_type)} is not supported")
    on_host = platform == "host"
    loan = dlpack.Loan(array, None if on_host else dlpack.stream_argument(stream.address, platform))
    tensor = loan.tensor
    kind = (tensor.code, tensor.bits)
    dtype = _DLPACK_NAMES.get(kind, f"DLPack type {kind}")
    layout = layout_of(
        dtype if tensor.lanes == 1 else f"{dtype}_x{tensor.lanes}",
        tuple(tensor.shape[: tensor.ndim]),
        tuple(tensor.strides[: tensor.ndim]) if tensor.strides else None,
    )
    address = _aligned((tensor.data or 0) + tensor.byte_offset, layout)
    return View(
        array, address, layout, platform, device, stream, writable=loan.writable, owner=loan
    )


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
    strides = interface.get("strides")
    if strides is not None:
        strides = check.integers(strides, c_int64, "its strides")
    layout = _layout_from_bytes(dtype, shape, strides)
    address, read_only = interface["data"]
    stream = interface.get("stream")
    queue = None if stream is None else Queue(check.address(stream, "its stream"), array)
    address = _aligned(check.address(address, "its address"), layout)
    return View(array, address, layout, stream=queue, writable=not read_only)


def _aligned(address: int, layout: Layout) -> int:
    size = shapes.size_in_bytes(1, layout.dtype)
    # A complex number is a pair of numbers.
    if address % (size // 2 if layout.dtype.startswith("complex") else size):
        raise ValueError(f"its address {address:#x} is not aligned for {layout.dtype}")
    return address
