"""Streams, from whichever library offers them."""

from numbers import Integral
from typing import Any, Protocol, TypeAlias

from ..values import check

_LEGACY, PER_THREAD = 1, 2


class _CudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _CupyStream(Protocol):
    @property
    def ptr(self) -> int: ...


class _AnyTorchStream(Protocol):
    @property
    def native_handle(self) -> int: ...


StreamLike: TypeAlias = int | _CudaStream | _AnyTorchStream | _TorchStream | _CupyStream


class StreamRef:
    """A stream's address, with whatever keeps the stream alive."""

    __slots__ = ("_as_parameter_", "address", "identity", "owner")

    def __init__(self, address: int, owner: object = None, identity: object = None) -> None:
        self.address = self._as_parameter_ = address
        self.owner = owner
        # An address may mean another stream later, or in another thread. This never does.
        self.identity = identity if address else 0


DEFAULT = StreamRef(0)


def translate(address: int, platform: str) -> int:
    """Turn the numbers that protocols use for default streams into what the runtime takes."""
    # On ROCm the null stream is ordered with both kinds of default stream.
    if address == _LEGACY or (address == PER_THREAD and platform == "rocm"):
        return 0
    return address


def take(stream: Any, platform: str, name: str) -> StreamRef | None:
    """The stream that a user means, or None if they leave the choice to us."""
    if stream is None:
        return None
    if hasattr(stream, "_rocbind_stream"):
        own: StreamRef = stream._rocbind_stream(platform, name)
        return own
    if hasattr(stream, "__cuda_stream__"):
        address = stream.__cuda_stream__()[1]
    elif hasattr(stream, "cuda_stream"):
        address = stream.cuda_stream
    elif hasattr(stream, "ptr") and hasattr(stream, "wait_event"):  # CuPy's events have a ptr too
        address = stream.ptr
    elif hasattr(type(stream), "native_handle") and stream.device.type == "cuda":  # a torch.Stream
        address = stream.native_handle
    elif isinstance(stream, Integral):
        return StreamRef(translate(check.address(stream, name), platform))
    else:
        raise TypeError(f"{name} must be a stream or its address, not {type(stream).__name__}")
    return StreamRef(translate(check.address(address, name), platform), stream)
