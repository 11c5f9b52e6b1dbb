"""Streams that rocbind creates."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, NoReturn, Self

from ..errors import Error, StateError
from ..runtime.arrays.platform import Platform
from ..runtime.arrays.streams import StreamRef
from ..runtime.native.postponed import postponing


class _Lifetime:
    """Destroys a stream once no handle refers to it."""

    address = 0

    def __init__(self, platform: Platform) -> None:
        self._platform, self._process = platform, os.getpid()
        self.address = platform.api.stream_create()

    def _collect(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.address and not is_finalizing() and self._process == os.getpid():
            with suppress(Error):
                self._platform.api.stream_destroy(self.address)

    __del__ = postponing(_collect)


class Stream:
    """A queue of work on the current device, independent of the default stream."""

    _platform: ClassVar[Platform]

    def __init__(self) -> None:
        lifetime = _Lifetime(self._platform)
        self._stream: StreamRef | None = StreamRef(lifetime.address, lifetime, object())

    def _rocbind_stream(self, platform: str, name: str) -> StreamRef:
        stream = self._stream
        if stream is None:
            raise StateError(f"{name}: this Stream is closed")
        if platform != self._platform.name:
            raise ValueError(f"{name} is a {self._platform.title} stream, of another vendor")
        return stream

    def as_raw(self) -> int:
        """The stream's address, for other libraries."""
        return self._rocbind_stream(self._platform.name, "stream").address

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.as_raw()

    def synchronize(self) -> None:
        """Block until all work queued on the stream has ended."""
        stream = self._rocbind_stream(self._platform.name, "stream")
        self._platform.api.stream_synchronize(stream.address)
        self._platform.ordering.release_finished()

    def close(self) -> None:
        """Destroy the stream, as soon as no handle needs it."""
        self._stream = None

    @property
    def closed(self) -> bool:
        return self._stream is None

    def __enter__(self) -> Self:
        self.as_raw()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("a Stream cannot be copied or pickled")

    def __repr__(self) -> str:
        stream = self._stream
        state = "closed" if stream is None else f"at {stream.address:#x}"
        return f"<{self._platform.name}.Stream {state}>"
