"""Orders a launch after the work that produced its arrays, and keeps them until it has ended."""

import os
from collections import deque
from collections.abc import Sequence
from threading import RLock
from typing import TYPE_CHECKING

from ..runtime import streams
from ..runtime.arrays import View
from ..runtime.streams import Queue
from .memory import Memory

if TYPE_CHECKING:
    from .platform import Platform

_FINISHED = 0


class Ordering:
    def __init__(self, platform: "Platform") -> None:
        self._platform = platform
        self._forget_all()
        os.register_at_fork(after_in_child=self._forget_all)

    def _forget_all(self) -> None:
        self._lock = RLock()
        # By stream: an event after each launch, and the foreign arrays that the launch uses.
        self._pending: dict[int, deque[tuple[int, list[View]]]] = {}

    def wait(self, stream: Queue, earlier: Queue) -> None:
        """Make later work on `stream` wait for what is queued on `earlier`."""
        api = self._platform.api
        address = streams.translate(earlier.address, self._platform.name)
        # A graph that is being captured cannot depend on work outside it.
        if address == stream.address or (
            stream.address and api.stream_is_capturing(stream.address)
        ):
            return
        if earlier.may_be_gone:
            api.device_synchronize()
        else:
            self._link(stream.address, address)

    def _link(self, later: int, earlier: int) -> None:
        api = self._platform.api
        event = api.event_create()
        try:
            api.event_record(event, earlier)
            api.stream_wait_event(later, event)
        finally:
            api.event_destroy(event)

    def before(self, views: Sequence[View], stream: Queue) -> None:
        waited = {stream.address}
        for view in views:
            if view.stream is not None and view.stream.address not in waited:
                waited.add(view.stream.address)
                self.wait(stream, view.stream)

    def after(self, views: Sequence[View], stream: Queue) -> None:
        foreign = []
        for view in views:
            if isinstance(view.owner, Memory):
                view.owner.stream = stream
            # A framework reuses memory in the order of its current stream, so there it is safe.
            elif view.layout is not None and not (
                view.current and view.stream is not None and view.stream.address == stream.address
            ):
                foreign.append(view)
        if foreign or self._pending:
            api = self._platform.api
            if stream.address and api.stream_is_capturing(stream.address):
                return
            if foreign:
                self._hand_back(foreign, stream)
                event = api.event_create()
                api.event_record(event, stream.address)
                with self._lock:
                    self._pending.setdefault(stream.address, deque()).append((event, foreign))
            self.release_finished()

    def _hand_back(self, views: Sequence[View], stream: Queue) -> None:
        """Make the streams that array interfaces named wait: their owners will go on there."""
        named = (view.stream for view in views if view.platform is None and view.stream)
        for address in {streams.translate(each.address, self._platform.name) for each in named}:
            if address != stream.address:
                self._link(address, stream.address)

    def release_finished(self) -> None:
        """Let go of the arrays whose work has ended."""
        api = self._platform.api
        finished = []
        with self._lock:
            for address, queue in list(self._pending.items()):
                while queue and api.event_query(queue[0][0]) == _FINISHED:
                    finished.append(queue.popleft())
                if not queue:
                    self._pending.pop(address, None)
            if self._pending:
                self._platform.forget_error()  # "not ready" counts as one
        for event, _ in finished:
            api.event_destroy(event)
