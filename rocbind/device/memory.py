"""Device memory that rocbind owns."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ..errors import Error, StatusError
from ..runtime.streams import DEFAULT, Queue

if TYPE_CHECKING:
    from .platform import Platform


class Memory:
    """One allocation, and the last stream to use it.

    Each use on another stream waits for the one before, so the last stream covers them all.
    """

    address = 0

    def __init__(self, platform: "Platform", nbytes: int) -> None:
        self.platform = platform
        self.device = platform.current_device()
        self.stream: Queue | None = None
        self.shared = False  # with another library, whose work we cannot see
        self._process = os.getpid()
        try:
            self.address = platform.api.malloc(nbytes)
        except StatusError:
            platform.forget_error()
            raise

    def wait(self) -> None:
        """Block until the work that uses this memory has ended."""
        stream = self.stream
        if self.shared or (stream is not None and stream.may_be_gone):
            self.platform.synchronize()
        elif stream is not None:
            self.platform.api.stream_synchronize(stream.address)

    @contextmanager
    def overwritten(self) -> Iterator[int]:
        """The address, for a copy or fill on the default stream once earlier work has ended."""
        with self.platform.on_device(self.device):
            self.wait()
            yield self.address
        self.stream = DEFAULT  # such a call may return before the data arrives

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.address and not is_finalizing() and self._process == os.getpid():
            # Both runtimes let queued work end before they free memory.
            with suppress(Error), self.platform.on_device(self.device):
                self.platform.api.free(self.address)
