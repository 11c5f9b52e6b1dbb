"""For a library whose handle must serve one stream only: a handle for each stream."""

from _thread import get_ident
from collections.abc import Callable
from ctypes import c_void_p
from typing import Any

from ...errors import Error
from ..arrays.streams import PER_THREAD

MAX_STREAMS = 64

_OWN = object()  # the caller's handle, which must not be kept alive from here


class Siblings:
    """Stands in for one handle, under its lock. The first stream gets that handle itself."""

    def __init__(self, create: Callable[[], Any], own: Any, is_capturing: Any) -> None:
        self._create, self._own, self._is_capturing = create, own, is_capturing
        self._by_stream: dict[object, Any] = {}  # the one used longest ago comes first
        self._captured: dict[object, Any] = {}  # a graph may use these for ever
        # To create a handle would end a capture, so one is always ready for the next new stream.
        self._spare: Any = _OWN

    def call(self, function: Any, stream: c_void_p, handle: c_void_p, *arguments: Any) -> Any:
        found = self._handle_for(stream.value or 0)
        handle.value = (self._own if found is _OWN else found._as_parameter_).value
        return function(*arguments)

    def _handle_for(self, stream: int) -> Any:
        key = (stream, get_ident()) if stream == PER_THREAD else stream
        is_captured = self._is_capturing(stream)
        found = self._captured.get(key) or self._by_stream.pop(key, None)
        if found is None:
            if is_captured and self._spare is None:
                raise Error("call once on this stream before you capture it: it needs a handle")
            found, self._spare = self._spare or self._create(), None
        (self._captured if is_captured or key in self._captured else self._by_stream)[key] = found
        if not is_captured:
            if len(self._by_stream) > MAX_STREAMS:  # the library waits for its work as it goes
                del self._by_stream[next(iter(self._by_stream))]
            self._spare = self._spare or self._create()
        return found
