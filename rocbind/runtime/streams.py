"""Streams, from whichever library offers them."""

from typing import Any, NamedTuple, Protocol, TypeAlias

from . import check

_LEGACY, _PER_THREAD = 1, 2


class _CudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _CupyStream(Protocol):
    @property
    def ptr(self) -> int: ...


StreamLike: TypeAlias = int | _CudaStream | _TorchStream | _CupyStream


class Queue(NamedTuple):
    """A stream's address, with whatever keeps the stream alive."""

    address: int
    owner: object = None

    @property
    def _as_parameter_(self) -> int:
        return self.address

    @property
    def may_be_gone(self) -> bool:
        """A stream that is known by its address alone may be destroyed once a call returns."""
        return self.owner is None and self.address != 0


DEFAULT = Queue(0)


def translate(address: int, platform: str) -> int:
    """Turn the numbers that protocols use for default streams into what the runtime takes."""
    # On ROCm the null stream is ordered with both kinds of default stream.
    if address == _LEGACY or (address == _PER_THREAD and platform == "rocm"):
        return 0
    return address


def take(stream: Any, platform: str, name: str) -> Queue | None:
    """The stream that a user means, or None if they leave the choice to us."""
    if stream is None:
        return None
    if hasattr(stream, "_rocbind_queue"):
        own: Queue = stream._rocbind_queue(platform, name)
        return own
    if hasattr(stream, "__cuda_stream__"):
        address = stream.__cuda_stream__()[1]
    elif hasattr(stream, "cuda_stream"):
        address = stream.cuda_stream
    elif hasattr(stream, "ptr"):
        address = stream.ptr
    elif hasattr(stream, "__index__"):
        return Queue(translate(check.address(stream, name), platform))
    else:
        raise TypeError(f"{name} must be a stream or its address, not {type(stream).__name__}")
    return Queue(translate(check.address(address, name), platform), stream)
