"""A launch whose checks have passed, made again with only those that can have changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from . import fingerprints, recording
from .arrays import Layout, View
from .calls import Launch, Use
from .fingerprints import Guard
from .frames import Frame, Slot, frame_of
from .lifetime import Descriptor, Resource
from .operands import Bound
from .recording import Recorded
from .shortcuts import Distance, Shortcut, ShortcutWriter, no_shortcut
from .streams import Queue

# No library asks for more, so a buffer that is aligned to this passes any check of alignment.
_MOST_ALIGNMENT = 256


class _Buffer(NamedTuple):
    """What was checked of one buffer."""

    name: str
    layout: Layout | None
    writes: bool
    in_place: Collection[str]
    alignment: int
    twin: int  # the first slot with the same address


class _Settled(NamedTuple):
    """What lets a launch skip ordering: its arrays and streams are as they were the last time."""

    guards: list[Guard]
    stream: Queue


class Replay:
    """The launch that `function` would make. It holds none of the buffers named in `variable`.

    Each method that launches returns False, and launches nothing, if more must be checked.
    """

    def __init__(
        self,
        function: Callable[..., None],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        variable: Sequence[str],
        earlier: "Replay | None" = None,
        *,
        watch: bool = True,
    ) -> None:
        """Only the sole owner of all the call's objects may do without `watch`."""
        self.scratch: list[Any] = list(earlier.scratch) if earlier else []
        self._library = library = recording.library_of(function)
        with library.lock:
            recorded = recording.record(function, args, kwargs, self.scratch)
            given = (getattr(function, "__self__", None), args, kwargs)
            self._watch(recorded, _resources_in(given) if watch else ())
        self._function, self._reopen = recorded.function, recorded.reopen
        self._descriptors = recorded.descriptors
        self._take_buffers(recorded, variable)
        self._settled: _Settled | None = None
        self.shortcut: Shortcut = no_shortcut  # takes an array for each of `names`

    def _watch(self, recorded: Recorded, resources: Collection[Resource]) -> None:
        # A change replaces an object's cache. We see none that other code makes, through as_raw().
        self._is_watched = all(each.cached or each is recorded.handle for each in resources)
        self._watched = [(each, each.cache) for each in resources]

    def _take_buffers(self, recorded: Recorded, variable: Sequence[str]) -> None:
        """Make a slot of each buffer: first those that may be replaced, in the order given."""
        by_name = {use.name: use for use in recorded.uses}
        self.names = tuple(name for name in variable if name in by_name)
        uses = [by_name[name] for name in self.names]
        self._fixed = [use.view for use in recorded.uses if use not in uses]
        uses += [use for use in recorded.uses if use not in uses]
        self._slots = [
            _Buffer(
                use.name,
                use.view.layout,
                use.writes,
                use.in_place,
                min(use.view.alignment, _MOST_ALIGNMENT),
                _twin(use.view, uses),
            )
            for use in uses
        ]
        index = {id(use.view): Slot(at) for at, use in enumerate(uses)}
        self._arguments = [index.get(id(each), each) for each in recorded.arguments]
        self._fixed_addresses = [view.address for view in self._fixed]

    def _allowed_distances(self) -> Iterator[Distance]:
        sizes = [slot.layout.nbytes if slot.layout else 1 for slot in self._slots]
        for one, first in enumerate(self._slots[: len(self.names)]):
            for other, second in enumerate(self._slots[one + 1 :], one + 1):
                if first.twin == second.twin:
                    yield Distance(one, other, -1, 1, must_overlap=True)
                elif first.writes or second.writes:
                    yield Distance(one, other, -sizes[other], sizes[one], must_overlap=False)

    def layout_of(self, name: str) -> Layout | None:
        return self._slots[self.names.index(name)].layout

    @property
    def is_current(self) -> bool:
        """Whether no object of the call has been changed or closed."""
        return self._is_watched and all(each.cache is cache for each, cache in self._watched)

    def launch(self, arrays: Sequence[Any]) -> bool:
        """Launch on these arrays, one for each of `names`."""
        return self.shortcut(*arrays) or self.launch_in_order(arrays)

    def launch_in_order(self, arrays: Sequence[Any]) -> bool:
        """Take every array in afresh, and launch after the work that produces them."""
        with self._library.lock:
            return self.is_current and self._launch_in_order(arrays)

    def launch_first(self, arrays: Sequence[Any]) -> None:
        """Launch on the arrays that were checked, under the same hold of the library's lock."""
        if not self._launch_in_order(arrays):
            raise ValueError("an array changed its address or layout while it was being checked")

    def _launch_in_order(self, arrays: Sequence[Any]) -> bool:
        sources = [*arrays, *(view.source for view in self._fixed)]
        with self._reopen() as call:
            views = [
                call.buffer(source, slot.name, writes=slot.writes, in_place=slot.in_place)
                for source, slot in zip(sources, self._slots, strict=True)
            ]
            if not self._fit(views, call.uses):
                return False
            call.run(self._function, *self._filled(views, call.stream))
        self._settled = settled = self._settle(views, call) if self._is_watched else None
        self.shortcut = self._write_shortcut(arrays, settled) if settled else no_shortcut
        return True

    def _fit(self, views: list[View], uses: list[Use]) -> bool:
        return [view.address for view in views[len(self.names) :]] == self._fixed_addresses and all(
            view.layout == slot.layout
            and view.alignment >= slot.alignment
            and _twin(view, uses) == slot.twin
            for view, slot in zip(views, self._slots, strict=True)
        )

    def _filled(self, buffers: Sequence[Any], stream: Queue) -> list[Any]:
        return [
            buffers[each] if type(each) is Slot else stream if type(each) is Queue else each
            for each in self._arguments
        ]

    def _settle(self, views: list[View], call: Launch) -> _Settled | None:
        stream, keys = call.stream, fingerprints.fingerprints(view.source for view in views)[1]
        current = {type(view.source): view for view in views if view.current}.values()
        if call.switched_device:
            return None
        if None in keys or any(v.stream and v.stream.address != stream.address for v in current):
            return None
        found = [*map(fingerprints.stream_guard, current)]
        found += map(fingerprints.array_guard, views[len(self.names) :])
        surroundings = (Guard(read, read()) for read in call.surroundings())
        return _Settled([*filter(None, found), *surroundings], stream)

    def _write_shortcut(self, arrays: Sequence[Any], settled: _Settled) -> Shortcut:
        keys, writer = fingerprints.fingerprints(arrays)[1], ShortcutWriter()
        alignments = [slot.alignment for slot in self._slots[: len(arrays)]]
        writer.take(keys, alignments, fingerprints.likeness(arrays))
        writer.keep_distances(self._fixed_addresses, self._allowed_distances())
        writer.watch(self._watched, settled.guards)
        slots = map(Slot, range(len(arrays)))
        return writer.finish(self._function, self._frame(slots, settled.stream))

    def _frame(self, variables: Iterable[int], stream: Queue) -> Frame:
        values = [
            each._use().value if isinstance(each, Descriptor) else each
            for each in self._filled([*variables, *self._fixed_addresses], stream)
        ]
        return frame_of(self._function.plain_argtypes, values)

    def repeater(self, arrays: Sequence[Any]) -> Shortcut:
        """The quickest way to launch again on the arrays that `launch_in_order` has just had."""
        if self._settled is None:
            return no_shortcut
        addresses, writer = fingerprints.fingerprints(arrays)[0], ShortcutWriter()
        own = map(fingerprints.array_guard, map(View, arrays, addresses))
        writer.watch(self._watched, [*self._settled.guards, *filter(None, own)])
        return writer.finish(self._function, self._frame(addresses, self._settled.stream))


def _twin(view: View, uses: Sequence[Use]) -> int:
    return next(at for at, use in enumerate(uses) if use.view.address == view.address)


def _resources_in(arguments: object) -> set[Resource]:
    """The C objects among a call's arguments, and those that they point to."""
    found: set[Resource] = set()
    pending = [arguments]
    while pending:
        match pending.pop():
            case Bound(descriptor=descriptor) | (Descriptor() as descriptor):
                pending.append(descriptor._resource)
            case Resource() as resource if resource not in found:
                found.add(resource)
                pending.append(resource.kept)
            case dict() as mapping:
                pending += mapping.values()
            case (list() | tuple()) as items:
                pending += items
    return found
