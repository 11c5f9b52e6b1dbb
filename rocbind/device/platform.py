"""What differs between CUDA and ROCm, behind one interface."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Protocol

from ..errors import Error, StatusError
from .ordering import Ordering


class Api(Protocol):
    """The names that the specs of both runtimes give their functions."""

    @property
    def DeviceAttribute(self) -> Any: ...
    def get_device_count(self) -> int: ...
    def get_device(self) -> int: ...
    def set_device(self, device: int, /) -> None: ...
    def device_get_attribute(self, attribute: Any, device: int, /) -> int: ...
    def device_synchronize(self) -> None: ...
    def get_last_error(self) -> None: ...
    def malloc(self, size: int, /) -> int: ...
    def free(self, address: int, /) -> None: ...
    def memcpy(self, target: int, source: int, size: int, /) -> None: ...
    def pointer_get_attributes(self, address: int, /) -> Any: ...
    def stream_create(self) -> int: ...
    def stream_destroy(self, stream: int, /) -> None: ...
    def stream_synchronize(self, stream: int, /) -> None: ...
    def stream_wait_event(self, stream: int, event: int, /) -> None: ...
    def stream_is_capturing(self, stream: int, /) -> int: ...
    def event_create(self, *, flags: int = ...) -> int: ...
    def event_destroy(self, event: int, /) -> None: ...
    def event_record(self, event: int, stream: int, /) -> None: ...
    def event_query(self, event: int, /) -> int: ...
    def event_synchronize(self, event: int, /) -> None: ...
    def event_elapsed_time(self, start: int, end: int, /) -> float: ...


class Platform:
    """One vendor's runtime."""

    def __init__(self, name: str, title: str, api: Api) -> None:
        self.name, self.title, self.api = name, title, api
        self.ordering = Ordering(self)

    @cached_property
    def device_count(self) -> int:
        try:
            return self.api.get_device_count()
        except Error:
            return 0

    def current_device(self) -> int:
        return self.api.get_device() if self.device_count > 1 else 0

    def describe_device(self, device: int) -> str:
        """A text that is equal for devices of one model."""

        def read(name: str) -> int:
            return self.api.device_get_attribute(self.api.DeviceAttribute[name], device)

        return (
            f"{read('COMPUTE_CAPABILITY_MAJOR')}.{read('COMPUTE_CAPABILITY_MINOR')}, "
            f"{read('MULTIPROCESSOR_COUNT')} multiprocessors, {read('MEMORY_BUS_WIDTH')}-bit memory"
        )

    @contextmanager
    def on_device(self, device: int) -> Iterator[None]:
        previous = self.current_device()
        if previous != device:
            self.api.set_device(device)
        try:
            yield
        finally:
            if previous != device:
                self.api.set_device(previous)

    def device_of(self, address: int) -> int | None:
        """The device whose memory holds an address, if any does."""
        try:
            found = self.api.pointer_get_attributes(address)
        except StatusError:
            self.forget_error()
            return None
        return int(found.device) if found.type.name in ("DEVICE", "MANAGED") else None

    def forget_error(self) -> None:
        """Clear the runtime's last error, which a framework would take for its own."""
        with suppress(StatusError):
            self.api.get_last_error()

    def synchronize(self) -> None:
        self.api.device_synchronize()
        self.ordering.release_finished()
