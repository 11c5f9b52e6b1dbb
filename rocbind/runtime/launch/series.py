"""Several launches that have one plan."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import addressof, c_void_p, create_string_buffer
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

from ...errors import Error
from ..arrays.memory import Memory
from ..arrays.views import View
from ..native.library import Function, Library
from ..native.locks import holding
from ..objects.resources import Resource, locks_of
from ..values.dtypes import size_in_bytes
from ..values.layouts import Layout, layout_of
from .calls import Launch
from .frames import frame_of
from .guard import objects_in
from .plans import owned

Turn = TypeVar("Turn")

# Scratch has no address before its launch. The checks see these, which are apart and as aligned.
_ADDRESSES = cycle(range((1 << 62) + 256, 1 << 63, 1 << 50))


class Part:
    """An array of the call, or its scratch. The launches of a series take it as any array."""

    __slots__ = ("_rocbind_view", "dtype", "layout", "memory", "offset", "shape")

    def __init__(self, memory: Memory, view: View, offset: int = 0) -> None:
        self.memory, self._rocbind_view, self.layout = memory, view, view.described
        self.offset = offset  # in bytes, from the start of the memory
        self.dtype, self.shape = self.layout[:2]

    def seen_as(
        self, shape: Sequence[int], strides: Sequence[int] | None = None, dtype: str = ""
    ) -> "Part":
        """The same memory. It is row-major, unless strides are given."""
        view = self._rocbind_view
        layout = layout_of(dtype or self.dtype, tuple(shape), strides and tuple(strides))
        if layout.nbytes > self.layout.nbytes:
            raise ValueError(f"{self.layout} cannot be seen as {layout}")
        return Part(
            self.memory, View(view.address, layout, view.platform, view.device), self.offset
        )

    def is_aligned(self, nbytes: int) -> bool:
        return self.memory.aligned_to(nbytes) and not self.offset % nbytes

    def cut(self, axis: int, start: int, count: int) -> "Part":
        """So many places along an axis."""
        view, shape, strides = self._rocbind_view, [*self.shape], self.layout.strides
        shape[axis] = count
        layout = layout_of(self.dtype, (*shape,), strides)
        skipped = size_in_bytes(start * strides[axis], self.dtype) * bool(layout.nbytes)
        view = View(view.address + skipped, layout, view.platform, view.device)
        return Part(self.memory, view, self.offset + skipped)

    def items(self) -> list["Part"]:
        """The arrays along its first axis."""
        rest = self.shape[1:], self.layout.strides[1:]
        return [self.cut(0, at, 1).seen_as(*rest) for at in range(self.shape[0])]


class _Shifted:
    """Stands for a cell that holds an address within a buffer."""

    def __init__(self, cell: Any, offset: int) -> None:
        self._cell, self._offset = cell, offset

    def _set(self, start: int) -> None:
        self._cell.value = start + self._offset

    value = property(None, _set)


class _Step(NamedTuple):
    """Any Python function, with the interface of a C function."""

    bare: Callable[..., Any]
    success: tuple[Any, ...] = (None,)
    error: Any = None


class _Calls:
    """Runs the launches in order, with the interface of a C function."""

    plain_argtypes, success = (c_void_p,), (None,)

    def __init__(self, library: Library) -> None:
        self.library = library
        self.steps: list[tuple[Function | _Step, tuple[Any, ...]]] = []
        self.stream_cells: list[Any] = []
        self.owned: list[object] = []

    def bare(self, stream: c_void_p) -> tuple[Any, Any] | None:
        for cell in self.stream_cells:
            cell.value = stream.value
        for function, arguments in self.steps:
            if (status := function.bare(*arguments)) not in function.success:
                return function, status
        return None

    def error(self, failure: tuple[Function, Any]) -> Exception:
        return failure[0].error(failure[1])


class Series:
    """Collects the launches that stand for one call. Each is checked as a user's call would be."""

    def __init__(self, call: Launch, watched: Collection[Resource] = ()) -> None:
        self.call, self._watched, self._calls = call, watched, _Calls(call.handle._library_)

    def scratch(
        self, dtype: str, shape: Sequence[int], strides: Sequence[int] | None = None
    ) -> Part:
        layout = layout_of(dtype, tuple(shape), strides and tuple(strides))
        return self.part(self.call.scratch(layout.nbytes), next(_ADDRESSES), layout)

    def part(self, memory: Memory, address: int, layout: Layout) -> Part:
        return Part(memory, View(address, layout, self.call.platform.name, self.call.state.device))

    def run(self, function: Any, /, *args: Any, **kwargs: Any) -> None:
        """Make a call that can be prepared."""
        import inspect  # slow to import

        given = (function.__self__, *args) if inspect.ismethod(function) else args
        plain = getattr(function, "__func__", function)
        bound = inspect.signature(plain).bind(*given, **kwargs)
        bound.apply_defaults()
        self._add_checked(plain._checks_, bound.arguments)

    def _add_checked(self, checks: Any, arguments: Mapping[str, Any], **more: Any) -> Launch:
        launch: Launch = checks(*arguments.values(), **more)
        self.add(launch, *owned(objects_in(arguments.values()), self._watched))
        return launch

    def set_number(self, cell: Any, value: Any) -> None:
        cell.set(value)

    def add(self, launch: Launch, *kept: object) -> None:
        """Add a launch that has passed its checks, and keep these objects alive with it."""
        function, calls, values = launch.function, self._calls, launch.arguments
        step: Function | _Step = function
        if siblings := launch.state.siblings:
            handle = Memory(None, View(0))
            values = tuple(handle if each is launch.handle else each for each in values)
        frame = launch.frame or frame_of(function.plain_argtypes, values)
        if siblings:
            locks, cells = locks_of([launch.handle._resource_]), launch.stream.cells + handle.cells
            bare = partial(holding, locks, siblings.call, function.bare, *cells)
            step = _Step(bare, function.success, function.error)
        calls.steps.append((step, frame))
        calls.owned += *owned(launch.arguments, self._watched), *kept
        calls.stream_cells += launch.stream.cells
        self.call.scratches += launch.scratches
        sources = {id(each.source): each for each in self.call.buffers}
        for each in launch.buffers:
            is_part = isinstance(each.source, Part)
            whole: Memory = each.source.memory if is_part else sources[id(each.source)]  # type: ignore[attr-defined]
            offset, cells = each.source.offset if is_part else 0, each.cells  # type: ignore[attr-defined]
            cells = [_Shifted(cell, offset) for cell in cells] if offset else cells
            if whole.is_address and whole not in self.call.buffers:  # kept, so it never changes
                for cell in cells:
                    cell.value = whole.view.address
                continue
            whole.cells += cells
            whole.bits_read |= each.bits_read
            whole.is_compared |= each.is_compared

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises, the launches and the scratch that it has added are dropped."""
        launches, scratches = len(self._calls.steps), len(self.call.scratches)
        try:
            yield
        except Exception:
            del self._calls.steps[launches:], self.call.scratches[scratches:]
            raise

    def sharing_scratch(self, turns: Iterable[Turn]) -> Iterator[Turn]:
        """The scratch that is taken in one turn serves the later ones too."""
        scratches, start = self.call.scratches, len(self.call.scratches)
        for turn in turns:
            free, end = [e for e, is_zeroed in scratches[start:] if not is_zeroed], len(scratches)
            yield turn
            for each, is_zeroed in scratches[end:]:
                fitting = [other for other in free if other.size(0) >= each.size(0)]
                if fitting and not is_zeroed:
                    free.remove(earlier := min(fitting, key=lambda other: other.size(0)))
                    earlier.cells += each.cells
                    scratches.remove((each, is_zeroed))

    def on_host(self, function: Callable[[], None], *, unless_captured: bool = False) -> None:
        """Wait for all that is queued on the call's stream, and then call the function."""
        api, stream = self.call.platform.api, c_void_p()

        def wait() -> None:
            if not api.stream_is_capturing(stream.value or 0):
                api.stream_synchronize(stream.value or 0)
                function()
            elif not unless_captured:
                raise Error("This call has to wait for its stream, so a graph cannot capture it")

        self._calls.stream_cells.append(stream)
        self._calls.steps.append((_Step(wait), ()))

    def wait(self) -> None:
        self.on_host(lambda: None)

    def read_back(self, part: Part, judge: Callable[[bytes], None], **options: bool) -> None:
        """Give `judge` the bytes of this scratch. If it raises, the rest is not launched."""
        api, address = self.call.platform.api, c_void_p()
        found = create_string_buffer(part.layout.nbytes)

        def read() -> None:
            api.memcpy(addressof(found), address.value or 0, len(found))
            judge(found.raw)

        part.memory.cells.append(address)
        self.on_host(read, **options)

    def launch(self, scalars: Mapping[str, object] = {}) -> Launch:
        calls: Any = self._calls
        if len(calls.steps) == 1 and not isinstance(calls.steps[0][0], _Step):
            [(function, self.call.frame)] = calls.steps  # so the plan calls C itself
            self.call.stream.cells = calls.stream_cells
            return self.call.of(function, (calls,), scalars)
        return self.call.of(calls, (self.call.stream,), scalars)
