"""One call that involves device memory: its buffers, its stream and its scratch."""

from collections.abc import Callable, Collection, Hashable, Iterator
from ctypes import byref, c_void_p
from functools import cache, partial
from importlib import import_module
from threading import get_ident, local
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

from ..errors import Error
from . import buffers, check, streams
from .arrays import NULL, View
from .dtypes import size_in_bytes
from .library import Function, Library
from .lifetime import Descriptor, Resource
from .operands import ArrayDescriptor, ArrayDescriptorT, Bound
from .shapes import regroups
from .streams import Queue

if TYPE_CHECKING:
    from ..device.array import Array
    from ..device.platform import Platform

DescriptorT = TypeVar("DescriptorT", bound=Descriptor)
FunctionT = TypeVar("FunctionT", bound=Callable[..., None])

_SCRATCH_STREAMS = 8  # per handle; the least recently used scratch beyond that is freed


@cache
def platform_of(library: Library) -> "Platform":
    platform: Platform = import_module(f"rocbind.device.{library.platform}")._platform
    platform.admit(library)
    return platform


class Context(Descriptor):
    """The base of generated handles: the objects through which work reaches one device."""

    __slots__ = ()

    # Only in libraries whose calls take their stream from the handle.
    _get_stream: ClassVar[Function | None] = None
    _set_stream: ClassVar[Function | None] = None

    def _adopt(self, address: int | None, function: Function, *, ready: bool = False) -> Self:
        super()._adopt(address, function, ready=ready)
        self._resource.notes["device"] = platform_of(self._library).current_device()
        return self

    def _require_device(self) -> None:
        platform = platform_of(self._library)
        if not platform.device_count:
            raise Error(f"{self._library.title} needs a {platform.title} device, and there is none")

    def _keep(self, slot: Hashable, value: object) -> None:
        super()._keep(slot, value)
        if slot == "stream":
            self._of_thread().stream = value

    def _of_thread(self) -> local:
        """C holds one stream, but threads that share a handle each keep the one that they set."""
        found: local = self._resource.notes.setdefault("of thread", local())
        return found

    def _given_stream(self) -> Queue | None:
        """The stream that this thread set, else the latest, unless other code has set another."""
        if self._get_stream is None:
            return None
        address, kept = self._stream_in_c(), self._resource.kept
        ours = (kept.get(slot, streams.DEFAULT).address for slot in ("stream", "followed"))
        if address and address not in ours:
            return Queue(address)
        given: Queue | None = getattr(self._of_thread(), "stream", kept.get("stream"))
        return given

    def _follow(self, stream: Queue) -> None:
        if self._set_stream is not None and self._stream_in_c() != stream.address:
            self._set_stream.check(self, stream)
            self._resource.keep("followed", stream)

    def _stream_in_c(self) -> int:
        address = c_void_p()
        if self._get_stream is not None:
            self._get_stream.check(self, byref(address))
        return address.value or 0


class Use(NamedTuple):
    """A buffer, as an argument or as something that an argument points to."""

    name: str
    view: View
    writes: bool
    in_place: Collection[str] = ()


class Call:
    """Takes in the device buffers of a call that only stores or measures them."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._lock = library.lock
        self._stream: Queue | None = None
        self.uses: list[Use] = []
        self.descriptors: list[Descriptor] = []  # those made for arrays

    def __enter__(self) -> Self:
        self._lock.acquire()
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def buffer(
        self, buffer: object, name: str, *, writes: bool = False, in_place: Collection[str] = ()
    ) -> View:
        platform = self._library.platform
        view = buffers.take(buffer, platform, name, writes=writes, stream=self._stream)
        self.uses.append(Use(name, view, writes, in_place))
        return view

    def operand(
        self,
        value: object,
        cls: type[ArrayDescriptorT],
        name: str,
        *,
        writes: bool = False,
        in_place: Collection[str] = (),
    ) -> tuple[ArrayDescriptorT, View]:
        """Take an array, which is then described, or a buffer that is bound to a descriptor."""
        if isinstance(value, Bound):
            descriptor = check.instance(value.descriptor, cls, name)
            view = self.buffer(value.buffer, name, writes=writes, in_place=in_place)
            descriptor._require_fit(view, name, writes=writes)
            self._track(descriptor._resource, name)
            return descriptor, view
        if isinstance(value, int | Descriptor):
            raise TypeError(f"{name} must be an array, or a {cls.__name__} bound with bind()")
        view = self.buffer(value, name, writes=writes, in_place=in_place)
        descriptor = cls._shared(view.described, name)
        self.descriptors.append(descriptor)
        return descriptor, view

    def operands(
        self, values: object, cls: type[ArrayDescriptorT], name: str, *, writes: bool = False
    ) -> tuple[tuple[ArrayDescriptorT, ...], tuple[View, ...]]:
        pairs = check.sequence(values, name, lambda x, at: self.operand(x, cls, at, writes=writes))
        return tuple(each for each, _ in pairs), tuple(each for _, each in pairs)

    def described(
        self,
        value: object,
        descriptor: ArrayDescriptor,
        name: str,
        *,
        writes: bool = False,
        in_place: Collection[str] = (),
    ) -> View:
        """Take a buffer that shares another argument's descriptor."""
        if isinstance(value, Bound):
            own: Descriptor = check.instance(value.descriptor, descriptor._root(), name)
            own._expect(
                name, dtype=descriptor._dtype, shape=descriptor._shape, strides=descriptor._strides
            )
        elif isinstance(value, int):
            raise TypeError(f"{name} must be an array, or an address that is bound with bind()")
        buffer = value.buffer if isinstance(value, Bound) else value
        view = self.buffer(buffer, name, writes=writes, in_place=in_place)
        descriptor._require_fit(view, name, writes=writes)
        if buffer is value and view.layout and not regroups(view.layout.shape, descriptor._shape):
            raise ValueError(f"{name} must have shape {descriptor._shape}, not {view.layout.shape}")
        return view

    def use(self, descriptor: Descriptor, cls: type[Descriptor]) -> None:
        descriptor._use_as(cls)
        self._track(descriptor._resource, f"the {type(descriptor).__name__}", descriptor._written)

    def instance(self, value: object, cls: type[DescriptorT], name: str) -> DescriptorT:
        descriptor = check.instance(value, cls, name)
        self._track(descriptor._resource, name, descriptor._written)
        return descriptor

    def _track(self, resource: Resource, name: str, written: Collection[str] = ()) -> None:
        """Note an object that the call reads."""

    def scalar(self, value: Any, dtype: str, name: str, on_device: int = 0) -> bytes | View:
        """Take a number, or an array of them if C will read `on_device` from device memory."""
        if not on_device:
            return check.scalar(value, dtype, name)
        if isinstance(value, int | float | complex):
            raise TypeError(f"{name} must be a device array in this pointer mode, not a number")
        view = self.buffer(value, name)
        buffers.require(view, name, size_in_bytes(on_device, dtype), dtype)
        return view


def preparable(library: Library) -> Callable[[FunctionT], FunctionT]:
    """Mark a function that does nothing but check and launch, so that it can be prepared."""

    def mark(function: FunctionT) -> FunctionT:
        vars(function)["_prepared_by"] = library
        return function

    return mark


class Launch(Call):
    """A call that queues work: on the right device and stream, after its inputs are ready."""

    # By thread: what the next launch is to be instead. This is how a call is recorded.
    substitutes: ClassVar[dict[int, "Launch"]] = {}

    def __new__(cls, *arguments: Any) -> "Launch":
        substitute = cls.substitutes.pop(get_ident(), None) if cls.substitutes else None
        return substitute or super().__new__(cls)

    def __init__(self, cls: type[Context], handle: Any, name: str, stream: Any = None) -> None:
        super().__init__(cls._library)
        self._context: Context = handle
        self._arguments = (cls, name, stream)
        self._restore_device: int | None = None

    def __enter__(self) -> Self:
        cls, name, stream = self._arguments
        self._lock.acquire()
        try:
            context = check.instance(self._context, cls, name)
            self._platform = platform = platform_of(self._library)
            self._stream = streams.take(stream, platform.name, "stream") or context._given_stream()
            self._device: int = context._resource.notes.get("device", 0)
            if platform.device_count > 1:
                current = platform.current_device()
                # A borrowed handle is taken to be on the device of its first use.
                self._device = context._resource.notes.setdefault("device", current)
                if current != self._device:
                    platform.api.set_device(self._device)
                    self._restore_device = current
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if self._restore_device is not None:
                self._platform.api.set_device(self._restore_device)
        finally:
            self._lock.release()

    def _track(self, resource: Resource, name: str, written: Collection[str] = ()) -> None:
        """Take the buffers that an object points to: this call uses them too."""
        for slot, kept in resource.kept.items():
            for each in kept if type(kept) is tuple else (kept,):
                if isinstance(each, Resource) and slot != "lender":
                    self._track(each, name)
                elif isinstance(each, View) and each.layout is not None:
                    label = f"{name}'s {slot}"
                    view = self.buffer(each.source, label, writes=slot in written)
                    if (view.address, view.layout) != (each.address, each.layout):
                        raise ValueError(f"{label} has been moved or resized since it was set")

    @property
    def stream(self) -> Queue:
        """The stream given to the call or its handle, else the framework's current one."""
        if self._stream is None:
            current = (use.view.stream for use in self.uses if use.view.current)
            self._stream = next(current, None) or streams.DEFAULT
        return self._stream

    def scratch(self, nbytes: int) -> View:
        """Memory for this call alone, reused by the handle's later calls on the same stream."""
        if not nbytes:
            return NULL
        pool: dict[int, Array] = self._context._resource.notes.setdefault("scratch", {})
        array = pool.pop(self.stream.address, None)
        if array is None or array.nbytes < nbytes:
            del array  # free the old block before asking for a larger one
            array = self._allocate(nbytes)
        pool[self.stream.address] = array
        if len(pool) > _SCRATCH_STREAMS:
            del pool[next(iter(pool))]
        return self.buffer(array, "scratch", writes=True)

    def zeros(self, nbytes: int) -> View:
        """Zeroed memory for this call alone. It costs an allocation."""
        device = import_module(f"rocbind.device.{self._platform.name}")
        return self.buffer(device.zeros(nbytes, "uint8"), "scratch", writes=True)

    def _allocate(self, nbytes: int) -> "Array":
        array: Array = import_module(f"rocbind.device.{self._platform.name}").empty(nbytes, "uint8")
        return array

    @property
    def switched_device(self) -> bool:
        return self._restore_device is not None

    def surroundings(self) -> Iterator[Callable[[], object]]:
        """Readers of what else decided where this launch ran."""
        if self._platform.device_count > 1:
            yield self._platform.api.get_device
        if self._context._get_stream is not None:
            yield self._context._stream_in_c
            yield partial(getattr, self._context._of_thread(), "stream", "not set")

    def run(self, function: Function, *arguments: Any) -> None:
        platform, stream = self._platform, self.stream
        self._require_placement()
        views = [use.view for use in self.uses]
        self._context._follow(stream)
        platform.ordering.before(views, stream)
        try:
            function.check(*arguments)
        finally:  # a call that fails may have queued some of its work
            platform.ordering.after(views, stream)

    def _require_placement(self) -> None:
        for use in self.uses:
            self._require_device(use)
            if use.writes:
                self._require_separate(use)

    def _require_device(self, use: Use) -> None:
        view = use.view
        if view.layout is None or not view.layout.nbytes:
            return
        if view.platform is None:
            view.device = self._platform.device_of(view.address)
            if view.device is None:
                raise ValueError(f"{use.name} is not in {self._platform.title} device memory")
        if view.device != self._device:
            raise ValueError(
                f"{use.name} is on device {view.device}, but the handle is on {self._device}"
            )

    def _require_separate(self, output: Use) -> None:
        for other in self.uses:
            if other is not output and buffers.overlap(output.view, other.view):
                same = output.view.address, output.view.layout
                if other.name in output.in_place or output.name in other.in_place:
                    if same == (other.view.address, other.view.layout):
                        continue
                    raise ValueError(f"{output.name} must be {other.name} itself, or apart from it")
                raise ValueError(f"{output.name} must not share memory with {other.name}")
