"""An array of any library, as a call sees it."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

from ..values.layouts import Layout
from .streams import StreamRef


class _DLPackArray(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class _InterfaceArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Mapping[str, Any]: ...


ArrayLike: TypeAlias = _DLPackArray | _InterfaceArray
Buffer: TypeAlias = ArrayLike | int


class View:
    """Where an array is, how it lies, and when it is ready. A raw address has no layout."""

    __slots__ = (
        *("address", "block", "device", "framework", "key", "layout", "owner", "platform"),
        *("stream", "writable"),
    )

    def __init__(
        self,
        address: int,
        layout: Layout | None = None,
        platform: str | None = None,
        device: int | None = None,
        stream: StreamRef | None = None,
        owner: object = None,
        *,
        writable: bool = True,
        framework: Any = None,
        block: Any = None,
    ) -> None:
        self.address = address
        self.layout = layout
        self.platform = platform  # "cuda", "rocm", "host", or None where the array does not say
        self.device = device
        self.stream = stream  # the data is ready for work on this stream
        self.owner = owner  # what keeps the memory alive
        self.writable = writable
        self.framework = framework  # if there is one, `stream` is its current stream
        self.block = block  # of our pool, if the memory is ours
        # All but the address that a call's checks can depend on.
        self.key = (layout, platform, device, writable, type(framework))

    @property
    def described(self) -> Layout:
        if self.layout is None:
            raise TypeError("a raw address has no shape or type; an array is needed")
        return self.layout

    @property
    def alignment(self) -> int:
        return self.address & -self.address or 1 << 63
