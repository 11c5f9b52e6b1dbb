"""A launch whose checks have passed, made again with only those that can have changed."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from ctypes import c_void_p
from typing import Any, NamedTuple

from . import fingerprints, recording
from .arrays import Layout, View
from .calls import Launch, Use
from .fingerprints import READERS, Guard
from .lifetime import Descriptor, Resource
from .operands import Bound
from .recording import Recorded
from .streams import Queue

# No library asks for more, so a buffer that is aligned to this passes any check of alignment.
_MOST_ALIGNMENT = 256


class _Slot(NamedTuple):
    """What was checked of one buffer."""

    name: str
    layout: Layout | None
    writes: bool
    in_place: Collection[str]
    alignment: int
    twin: int  # the first slot with the same address


class _Shortcut(NamedTuple):
    """What lets a launch skip ordering: its arrays and streams are as they were the last time."""

    keys: list[Hashable]
    guards: list[Guard]
    arguments: tuple[Any, ...]


class _Index(int):
    """Stands for a slot's buffer among the C arguments."""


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
    ) -> None:
        self.scratch: list[Any] = list(earlier.scratch) if earlier else []
        self._library = library = recording.library_of(function)
        with library.lock:
            recorded = recording.record(function, args, kwargs, self.scratch)
            given = (getattr(function, "__self__", None), args, kwargs)
            self._watch(recorded, _resources_in(given))
        self._function, self._reopen = recorded.function, recorded.reopen
        self._descriptors = recorded.descriptors
        self._take_buffers(recorded, variable)
        self._bare = recorded.function.bare
        self._cells = [c_void_p() for _ in self.names]
        self._shortcut: _Shortcut | None = None

    def _watch(self, recorded: Recorded, resources: Collection[Resource]) -> None:
        # A change replaces an object's cache. We see none that other code makes, through as_raw().
        self._is_watched = all(each.cached or each is recorded.handle for each in resources)
        self._watched = [(each, each.cache) for each in resources]

    def overlook_changes(self) -> None:
        """For the sole owner of a descriptor, who has pointed it to one of the next arrays."""
        self._watched = [(each, each.cache) for each, _ in self._watched]

    def _take_buffers(self, recorded: Recorded, variable: Sequence[str]) -> None:
        """Make a slot of each buffer: first those that may be replaced, in the order given."""
        by_name = {use.name: use for use in recorded.uses}
        self.names = tuple(name for name in variable if name in by_name)
        uses = [by_name[name] for name in self.names]
        self._fixed = [use.view for use in recorded.uses if use not in uses]
        uses += [use for use in recorded.uses if use not in uses]
        self._slots = [
            _Slot(
                use.name,
                use.view.layout,
                use.writes,
                use.in_place,
                min(use.view.alignment, _MOST_ALIGNMENT),
                _twin(use.view, uses),
            )
            for use in uses
        ]
        index = {id(use.view): _Index(at) for at, use in enumerate(uses)}
        self._arguments = [index.get(id(each), each) for each in recorded.arguments]
        self._masks = [slot.alignment - 1 for slot in self._slots]
        self._fixed_addresses = [view.address for view in self._fixed]
        self._distances = list(self._allowed_distances())

    def _allowed_distances(self) -> Iterator[tuple[int, int, int, int, bool]]:
        """For two slots, the range of distances at which they overlap, and whether they must."""
        sizes = [slot.layout.nbytes if slot.layout else 1 for slot in self._slots]
        for one, first in enumerate(self._slots[: len(self.names)]):
            for other, second in enumerate(self._slots[one + 1 :], one + 1):
                if first.twin == second.twin:
                    yield one, other, -1, 1, True
                elif first.writes or second.writes:
                    yield one, other, -sizes[other], sizes[one], False

    def layout_of(self, name: str) -> Layout | None:
        return self._slots[self.names.index(name)].layout

    @property
    def is_current(self) -> bool:
        """Whether no object of the call has been changed or closed."""
        return self._is_watched and all(each.cache is cache for each, cache in self._watched)

    def launch(self, arrays: Sequence[Any]) -> bool:
        """Launch on these arrays, one for each of `names`."""
        return self.launch_at(*fingerprints.fingerprints(arrays)) or self.launch_in_order(arrays)

    def launch_at(self, addresses: list[int], keys: list[Hashable]) -> bool:
        """Launch on arrays with these fingerprints, if nothing needs to be ordered."""
        with self._library.lock:
            shortcut = self._shortcut
            if shortcut is None or keys != shortcut[0]:
                return False
            for resource, cache in self._watched:
                if resource.cache is not cache:
                    return False
            for read, expected in shortcut[1]:
                if read() != expected:
                    return False
            for cell, address, mask in zip(self._cells, addresses, self._masks):  # noqa: B905
                if address & mask or not address:
                    return False
                cell.value = address
            every = addresses + self._fixed_addresses
            for one, other, low, high, overlaps in self._distances:
                if (low < every[other] - every[one] < high) is not overlaps:
                    return False
            status = self._bare(*shortcut[2])
        if status not in self._function.success:
            raise self._library.status_error(self._function.__name__, status)
        return True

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
        self._shortcut = self._find_shortcut(views, call) if self._is_watched else None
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
            buffers[each] if type(each) is _Index else stream if type(each) is Queue else each
            for each in self._arguments
        ]

    def _find_shortcut(self, views: list[View], call: Launch) -> _Shortcut | None:
        keys = [READERS[type(view.source)](view.source)[1] for view in views]
        stream, count = call.stream, len(self.names)
        current = {type(view.source): view for view in views if view.current}.values()
        if call.switched_device:
            return None
        if None in keys or any(v.stream and v.stream.address != stream.address for v in current):
            return None
        found = [*map(fingerprints.stream_guard, current)]
        found += map(fingerprints.array_guard, views[count:])
        guards = [*filter(None, found), *(Guard(read, read()) for read in call.surroundings())]
        arguments = self._converted([*self._cells, *views[count:]], stream)
        return _Shortcut(keys[:count], guards, arguments)

    def _converted(self, buffers: Sequence[Any], stream: Queue) -> tuple[Any, ...]:
        """The arguments in the form that ctypes passes on with the least work."""
        values = (
            each._use().value if isinstance(each, Descriptor) else each
            for each in self._filled(buffers, stream)
        )
        types = self._function.plain_argtypes
        return tuple(ctype.from_param(each) for ctype, each in zip(types, values, strict=True))

    def repeater(self, arrays: Sequence[Any]) -> Callable[[], bool]:
        """The quickest way to launch again on the arrays that `launch_in_order` has just had."""
        if self._shortcut is None:
            return bool
        addresses = [READERS[type(each)](each)[0] for each in arrays]
        own = map(fingerprints.array_guard, map(View, arrays, addresses))
        guards = [tuple(each) for each in (*self._shortcut.guards, *filter(None, own))]
        frozen = dict(zip(map(id, self._cells), map(c_void_p.from_param, addresses), strict=True))
        arguments = tuple(frozen.get(id(each), each) for each in self._shortcut.arguments)
        library, watched, bare, function = self._library, self._watched, self._bare, self._function
        success = function.success

        def again(guards: Sequence[Any] = guards) -> bool:
            with library.lock:
                for resource, cache in watched:
                    if resource.cache is not cache:
                        return False
                for read, expected in guards:
                    if read() != expected:
                        return False
                status = bare(*arguments)
            if status not in success:
                raise library.status_error(function.__name__, status)
            return True

        return again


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
