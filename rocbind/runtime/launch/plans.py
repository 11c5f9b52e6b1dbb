"""A launch whose checks have passed. Every launch of every library goes through `Plan.launch`."""

from collections.abc import Callable, Collection, Sequence
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

from ..arrays import buffers, streams
from ..arrays.frameworks.base import Allocator, Framework
from ..arrays.memory import Memory
from ..arrays.streams import StreamRef
from ..arrays.views import View
from ..native.locks import holding, new_lock
from ..native.postponed import POSTPONED, raise_postponed, raises_postponed
from ..objects.descriptors import Descriptor
from ..objects.resources import Resource, locks_of
from .frames import frame_of
from .numbers import Number
from .placement import Placement

if TYPE_CHECKING:
    from .calls import Launch

# A comprehension is a call of Python before 3.12, and these are not.
_address, _framework, _source = map(attrgetter, ("address", "framework", "source"))
_kept_address, _first = attrgetter("view.address"), itemgetter(0)


class Plan:
    """It owns no device memory, and keeps none of its caller's arrays or objects alive.

    It launches on an array for each of the call's buffers, less those that objects keep. A change
    to one of the `watched` objects retires it.
    """

    __slots__ = (
        *("_addresses", "_current_device", "_current_stream", "_device", "_fits", "_framework"),
        *("_function", "_is_idle", "_keys", "_kept", "_lock", "_locks", "_numbers", "_owned"),
        *("_placement", "_read_address", "_registers", "_scalars", "_scratch", "_state"),
        *("_stream_cells", "arguments", "call", "is_live", "success"),
    )

    def __init__(self, call: "Launch", watched: Collection[Resource] = ()) -> None:
        function, state = call.function, call.state
        self._function, self._state, self._device = function, state, state.device
        self.call: Callable[..., Any] = function.bare
        self.success: tuple[Any, ...] = function.success
        self.arguments = frame_of(function.plain_argtypes, call.arguments)
        self._owned = [part for each in call.arguments for part in _owned(each, watched)]
        self._take_buffers(call)
        self._stream_cells = call.stream.cells
        self._scratch = [(each.size(0), each.cells, zeroed) for each, zeroed in call.scratches]
        scalars = enumerate(call.scalars.values())
        self._numbers = [(index, each) for index, each in scalars if isinstance(each, Number)]
        self._scalars: Sequence[Any] | None = None
        self._addresses: Sequence[int] | None = None
        # Where launches may share objects, the plan's own lock serves: a change waits for that.
        self._lock, exclusive = new_lock(), [*watched, call.handle._resource_]
        if function.library.threads == "shared_inputs":
            exclusive = [each for _, each, _, _ in call.kept]
            exclusive += [call.handle._resource_] * state.holds_stream
        self._locks = locks_of(exclusive)
        self.is_live = self._is_idle = True
        self._registers = [each.plans for each in watched]
        for register in self._registers:
            register[self] = None

    def _take_buffers(self, call: "Launch") -> None:
        self._kept = [(resource.kept, slot, index) for _, resource, slot, index in call.kept]
        kept = [each for each, _, _, _ in call.kept]
        call.buffers = taken = [each for each in call.buffers if each not in kept] + kept
        self._placement = Placement(taken)
        self._keys = [each.view.key for each in taken]
        # Arrays of one framework, on its current stream, need no ordering.
        self._fits: Callable[..., bool] | None = None
        is_alone = len({type(each.view.framework) for each in taken}) == 1
        self._framework: Framework = taken[0].view.framework if is_alone else None  # type: ignore[assignment]
        self._current_device: Callable[[], int] | None = None
        if call.platform.device_count > 1:
            reader = self._framework and self._framework.device_reader()
            self._current_device = reader or call.platform.current_device
        if self._framework is not None:
            sources = [each.source for each in taken]
            self._fits, self._read_address = self._framework.matcher(sources)
            self._current_stream = self._framework.stream_reader(self._device)

    def _kept_buffers(self) -> list[Memory]:
        return [kept[slot] if at is None else kept[slot][at] for kept, slot, at in self._kept]

    def retire(self) -> None:
        """Never launch again. This waits for a launch in progress."""
        with self._lock:
            was_idle, self.is_live, self._is_idle = self._is_idle, False, False
            for register in self._registers:
                register.pop(self, None)
            if was_idle:
                self._owned, self._kept, self._registers = [], [], []

    def launch_checked(self, call: "Launch") -> None:
        """Launch on the very buffers that were checked, under the same hold of the locks."""
        sources = [each.source for each in call.buffers[: len(call.buffers) - len(self._kept)]]
        views = [each.view for each in call.buffers]
        if not self.launch(sources, self._scalars, call.given_stream, True, views):
            raise ValueError("an array or an object changed while the call was being checked")

    @raises_postponed
    def launch(
        self,
        arrays: Sequence[Any],
        scalars: Any,
        stream: Any = None,
        is_entered: bool = False,
        views: list[View] | None = None,
    ) -> bool:
        """Launch, unless the call needs its checks again. This is the hot path of all calls."""
        if not is_entered and (
            self._locks or (self._current_device and self._current_device() != self._device)
        ):
            enter = self._state.platform.call_on, self._device, self.launch
            return bool(holding(self._locks, *enter, arrays, scalars, stream, True))
        lock, is_mine = self._lock, False
        try:
            lock.acquire()
            # A callback or a signal handler may come here during a launch, whose cells are in use.
            is_mine, self._is_idle = self._is_idle, False
            if not is_mine:
                return False
            if self._kept:
                kept = self._kept_buffers()
                arrays = (*arrays, *map(_source, kept))
            if stream is not None or self._state.holds_stream:
                stream = self._given_stream(stream)
            if views is None and self._fits is not None:
                if not self._fits(*arrays):
                    return False
                address = self._current_stream()
                if stream is None or stream.address == address:
                    addresses = [*map(self._read_address, arrays)]
                elif (views := self._read(arrays, stream)) is None:
                    return False
            elif views is None and (views := self._read(arrays, stream)) is None:
                return False
            if views is not None:
                addresses = [*map(_address, views)]
            if self._kept and addresses[-len(kept) :] != [*map(_kept_address, kept)]:
                return False
            if addresses != self._addresses:
                self._addresses = None
                if not self._placement.fill(addresses):
                    return False
                self._addresses = addresses
            if scalars is not self._scalars:
                self._scalars = None
                for index, number in self._numbers:
                    if scalars[index] is not number.given:
                        number.set(scalars[index])
                self._scalars = scalars if len(self._numbers) == len(scalars) else None
            if views is not None:
                status = self._call_in_order(views, stream)
            elif self._scratch or self._state.holds_stream:
                status = self._call_in_framework(stream or StreamRef(address))
            else:
                for cell in self._stream_cells:
                    cell.value = address
                status = self.call(*self.arguments)
            if status not in self.success:
                self.retire()
                raise self._function.error(status)
            return True
        finally:
            if is_mine:
                self._is_idle = self.is_live
            try:  # noqa: SIM105, as `suppress` is Python code, which an interrupt could cut short
                lock.release()
            except RuntimeError:  # an interrupt came while it was being waited for
                pass
            if POSTPONED:
                raise_postponed()

    def _given_stream(self, stream: Any) -> StreamRef | None:
        state = self._state
        of_handle = state.given_stream() if state.holds_stream else None
        if stream is None or type(stream) is StreamRef:
            return stream or of_handle
        return streams.take(stream, state.platform.name, "stream")

    def _read(self, arrays: Sequence[Any], stream: StreamRef | None) -> list[View] | None:
        views = []
        for array, key in zip(arrays, self._keys, strict=True):
            try:
                view = getattr(array, "_rocbind_view", None) or buffers.view_or_address(
                    array, "", stream
                )
            except (TypeError, ValueError, OverflowError):
                return None
            if view.key != key:
                return None
            is_unplaced = view.platform is None and view.layout is not None and view.layout.nbytes
            if is_unplaced and self._state.platform.device_of(view.address) != self._device:
                return None
            views.append(view)
        return views

    def _call_in_framework(self, stream: StreamRef) -> Any:
        if not self._scratch:
            return self._call(stream, None)
        is_capturing = self._state.platform.api.stream_is_capturing
        allocator = self._framework.allocator(stream.address, is_capturing)
        return self._call(stream, allocator) if allocator else self._call_in_order([], stream)

    def _call_in_order(self, views: list[View], stream: StreamRef | None) -> Any:
        """Call C after the work that produces the arrays, and keep them until it has ended."""
        platform, allocator = self._state.platform, None
        leading = [*filter(_framework, views)]
        stream = stream or (leading[0].stream if leading else None) or streams.DEFAULT
        passed = platform.ordering.before(views, stream)
        if self._scratch:
            if leading and leading[0].stream and leading[0].stream.address == stream.address:
                allocator = leading[0].framework.allocator(stream.address, lambda _: passed is None)
            allocator = allocator or platform.pool.allocator(stream, passed is None, views)
        try:
            status = self._call(stream, allocator)
            platform.ordering.after(views, stream, passed)
        except BaseException:  # work may have been queued, and `after` may have been cut short
            platform.ordering.after(views, stream, passed)
            raise
        return status

    def _call(self, stream: StreamRef, allocator: Allocator | None) -> Any:
        address = stream.address
        if self._state.holds_stream:
            self._state.follow(stream)
        for cell in self._stream_cells:
            cell.value = address
        if allocator is None:
            return self.call(*self.arguments)
        # As in `holding`, one call takes all the blocks and one gives them back.
        blocks: list[Any] = []
        giving_back = map(allocator[1], blocks) if allocator[1] else ()
        try:
            blocks.extend(map(allocator[0], map(_first, self._scratch), repeat(address)))
            for (nbytes, cells, zeroed), block in zip(self._scratch, blocks, strict=False):
                for cell in cells:
                    cell.value = int(block)
                if zeroed:
                    self._state.platform.api.memset_async(int(block), 0, nbytes, address)
            return self.call(*self.arguments)
        finally:
            any(giving_back)


def _owned(argument: object, watched: Collection[Resource]) -> list[object]:
    """What must be kept for an argument to stay valid. The caller keeps what is watched."""
    if isinstance(argument, Descriptor):
        return [] if argument._resource_ in watched else [argument]
    if isinstance(argument, Memory):
        return []
    pointed = getattr(argument, "__dict__", {}).pop("owners", ())
    return [argument, *(part for each in pointed for part in _owned(each, watched))]
