"""What differs between CUDA and ROCm, behind one interface."""

from collections.abc import Callable
from contextlib import suppress
from ctypes import c_void_p, cast
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from ...errors import Error, StatusError
from ..native.lazy import lazy
from ..native.library import Library
from .buffers import VENDORS

if TYPE_CHECKING:
    from .api import Api
    from .ordering import Ordering
    from .pool import Pool

Result = TypeVar("Result")

# Copies of these runtimes cannot work together. The address of a function tells them apart.
_WITNESSES = {"rocm": "hipMalloc"}


class Platform:
    """One vendor's runtime. `api` is its generated package, and `driver` that of its driver."""

    def __init__(self, name: str, api: "Api", driver: Any = None) -> None:
        self.name, self.title, self.api, self._driver = name, VENDORS[name], api, driver
        self._contexts: dict[int, int] = {}

    @lazy
    def ordering(self) -> "Ordering":
        from .ordering import Ordering

        found: Ordering = vars(self).setdefault("ordering", Ordering(self))  # threads may race
        return found

    @lazy
    def pool(self) -> "Pool":
        from .pool import Pool

        found: Pool = vars(self).setdefault("pool", Pool(self))
        return found

    def admit(self, library: Library) -> None:
        """Load a library of this platform, and refuse it if it runs on another copy of it."""
        loaded, symbol = library.found.library, _WITNESSES.get(self.name)
        if vars(self).get("device_count") == 0:
            del self.device_count  # the library may have brought the runtime that we lacked
        if symbol is None or not hasattr(loaded, symbol):
            return
        witness = getattr(self.api.raw, symbol)
        ours = witness.library.found.library
        if len({cast(each[witness.symbol], c_void_p).value for each in (loaded, ours)}) > 1:
            raise Error(
                f"{library.title} ({loaded._name}) runs on another copy of {witness.library.title} "
                f"than {ours._name}, and two copies share no streams; set "
                f"ROCBIND_{witness.library.title.upper()}_LIBRARY to the one that it links to"
            )

    @lazy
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

    def call_on(self, device: int, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call the function while this device is the current one."""
        if self.device_count < 2 or (previous := self.api.get_device()) == device:
            return function(*arguments)
        choose, chosen = self.api.set_device, device
        if driver := self._driver:
            # CUDA's `set_device` would give the previous device a context, of some hundred MB.
            choose, previous = driver.ctx_set_current, driver.ctx_get_current()
            if device not in self._contexts:
                self._contexts[device] = driver.device_primary_ctx_retain(driver.device_get(device))
            chosen = self._contexts[device]
        try:
            choose(chosen)
            return function(*arguments)
        finally:
            choose(previous)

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
        self.pool.trim()


platform_of = cache(Platform)
