"""One pass of an operation: recorded at its first call, and launched by its plan from then on."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import call as _call
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from .. import cudnn, miopen
from ..errors import Error, StatusError
from ..kernels.copying import copy
from ..kernels.devices import device_of
from ..linalg import records
from ..linalg.backend import Backend
from ..linalg.routes import maker, views_of
from ..runtime.arrays import buffers
from ..runtime.arrays.frameworks import adopter_of
from ..runtime.arrays.frameworks.base import Framework
from ..runtime.arrays.memory import NULL
from ..runtime.arrays.views import Seen, View
from ..runtime.launch.cache import PlanCache
from ..runtime.launch.calls import Launch
from ..runtime.launch.placement import picker
from ..runtime.launch.plans import Plan
from ..runtime.launch.series import Part
from ..runtime.values.layouts import Layout, layout_of
from . import tuning
from .arguments import of_shape, of_type
from .recording import Choices, Recorder

if TYPE_CHECKING:
    from .operations import Operation

MAX_PROBLEMS = 4096

# Takes the arrays, `out` and the stream. Gives the outputs, or None if these are not like those
# that it was made for.
Launcher: TypeAlias = Callable[[Sequence[Any], Any, Any], list[Any] | None]

LAUNCHERS = PlanCache[Launcher](MAX_PROBLEMS)
records.on_load.append(partial(LAUNCHERS.forget, bool))
os.register_at_fork(after_in_child=LAUNCHERS.clear)


class Task(NamedTuple):
    """One pass of an operation. A backward one has `needs`, and its arrays are the result's
    gradient, the inputs and what was saved."""

    operation: "Operation"
    arrays: Sequence[Any]
    settings: tuple[Any, ...]
    out: Any = None
    stream: Any = None
    autotune: bool = False
    is_saving: bool = False
    needs: tuple[bool, ...] = ()
    unread: tuple[tuple[int, Layout], ...] = ()  # by place: what stands for an array that is None
    is_routed: bool = False  # its caller sees to autograd and autocast

    def run(self) -> list[Any]:
        return self.find_and_run()[1]

    def find_and_run(self) -> tuple[Launcher, list[Any]]:
        for launch in LAUNCHERS.get(key := self.key, ()):
            if (outputs := launch(self.arrays, self.out, self.stream)) is not None:
                return launch, outputs
        required = self.arrays[: 1 if self.needs else self.operation.required]
        for name, each in zip(self.names, required, strict=False):
            if each is None:
                raise TypeError(f"{name} must be an array, not None")
        given = {k: e for k, e in zip(self.names, self.arrays, strict=True) if e is not None}
        backend, views = views_of(given | {"out": self.out}, self.stream)
        for name, view in views.items():
            buffers.require_untracked(view, name)
        written = {"out", *(self.names[at] for at in self.updated)}
        if twisted := {name for name in views.keys() - written if views[name].twist}:
            given |= {e: _plain_copy(backend, views[e], self.stream) for e in twisted}
            return self._replace(arrays=[*map(given.get, self.names)]).find_and_run()
        launch, outputs = backend.platform.call_on(backend.device, self._first, backend, views)
        if outputs is None:
            raise ValueError("an array changed while the call was being checked")
        LAUNCHERS.add(key, launch)
        return launch, list(outputs)

    @property
    def key(self) -> Hashable:
        """For a plain call, the key that `apply` makes."""
        first, last = self.arrays[0], self.arrays[self.operation.required - 1 + bool(self.needs)]
        sizes = None  # each plan checks them itself
        with suppress(AttributeError, TypeError, RuntimeError):
            sizes = _hashable((first.shape, 0 if last is None else last.nbytes))
        rest = self.out is None, self.autotune, sizes, *map(type, self.arrays)
        key = self.operation, _hashable(self.settings), *rest
        is_plain = not (self.is_saving or self.needs or self.is_routed)
        return key if is_plain else (key, self.is_saving, self.needs, self.unread, self.is_routed)

    @property
    def names(self) -> list[str]:
        names = self.operation.arrays
        saved = (f"saved array {at}" for at in range(len(self.arrays) - len(names) - 1))
        return ["the gradient", *names, *saved] if self.needs else names

    @property
    def leader(self) -> int:
        """The place of the array whose kind the outputs have."""
        return int(bool(self.needs) and self.arrays[1] is not None)

    @property
    def updated(self) -> Sequence[int]:
        return () if self.needs else self.operation.updated

    def start(self, parts: Sequence[Any], make: Callable[..., Any]) -> tuple[Any, Iterator[None]]:
        """Run the body up to its launches, with the recorder that `make` gives."""
        count = len(self.operation.arrays) + bool(self.needs)
        recorder = make(self.is_saving, self.needs, parts[count:])
        body = self.operation.backward if self.needs else self.operation.forward
        assert body is not None
        next(rest := body(recorder, *parts[:count], *self.settings))
        return recorder, rest

    def _first(self, backend: Backend, views: Mapping[str, View]) -> tuple[Launcher, Any]:
        """Plan and launch. If an algorithm fails to launch, the library's next one is tried."""
        failed: set[tuple[records.Key, str]] = set()
        recording = _Recording(self, backend, views, Choices())
        for key, offer in recording.recorder.untuned.items() if self.autotune else ():
            tuning.tune(backend, key, offer, partial(self._trial, backend, views))
        if self.autotune and recording.recorder.untuned:
            recording = _Recording(self, backend, views, Choices())
        while True:
            launch = recording.launcher()
            try:
                return launch, launch(self.arrays, self.out, self.stream)
            except StatusError as failure:
                if not recording.recorder.chosen:
                    raise
                failed |= recording.recorder.chosen
                try:
                    recording = _Recording(self, backend, views, Choices(failed=failed))
                except Error:  # none is left, and the launch's own error says why
                    raise failure from None

    def _trial(
        self, backend: Backend, views: Mapping[str, View], forced: Any, stream: Any
    ) -> Callable[[], object]:
        """A launch with other algorithms, into outputs of its own."""
        inputs = {name: each for name, each in views.items() if name != "out"}
        recording = _Recording(self._replace(out=None), backend, inputs, Choices(forced))
        arrays = [each.source for each in recording.recorder.call.buffers]
        return partial(recording.plan.launch, arrays, (), stream)


class Repeated:
    """A task for one set of arrays after another. It first tries the launcher that served last."""

    def __init__(self, task: Task) -> None:
        self._task = task._replace(arrays=(), out=None, stream=None)
        self._launch: Launcher = lambda *_: None

    def run(self, arrays: Sequence[Any]) -> list[Any]:
        if (outputs := self._launch(arrays, None, None)) is None:
            self._launch, outputs = self._task._replace(arrays=arrays).find_and_run()
        return outputs


def _hashable(values: tuple[Any, ...]) -> Hashable:
    try:
        hash(values)
    except TypeError:
        return object()
    return values


class _Recording:
    def __init__(
        self, task: Task, backend: Backend, views: Mapping[str, View], choices: Choices
    ) -> None:
        self._task, self._backend, self._views = task, backend, views
        self._like = views[task.names[task.leader]]
        self._wants_determinism = (self._like.framework or Framework()).wants_determinism
        self._makers: list[Callable[[], Any]] = []
        self._takes_out = task.out is not None
        if backend.platform.name in task.operation.uses_library_on:
            handle = _library_handle(backend)
        else:
            handle = device_of(backend.platform.name, backend.device)
        self._call = Launch(type(handle), handle, "handle", task.stream, "stream")
        parts = [
            None if each is None else self._take(each, name, views[name], at in task.updated)
            for at, (name, each) in enumerate(zip(task.names, task.arrays, strict=True))
        ]
        for at, layout in task.unread:
            parts[at] = Part(NULL, View(0, layout))
        make = partial(
            Recorder, self._call, backend, self._allocate, choices, self._wants_determinism()
        )
        self.recorder, rest = task.start(parts, make)
        self.recorder.launch()  # refuses overlaps now, under the caller's names
        next(rest, None)
        self.plan = Plan(self.recorder.launch(), (), len(self._makers), task.is_routed)

    def _take(self, array: Any, name: str, view: View, writes: bool) -> Part:
        if view.twist:
            raise ValueError(f"{name} is written, so it must have no negative strides")
        in_place = self._task.names[:1] if self._task.operation.works_in_place else ()
        memory = self._call.buffer(array, name, writes=writes, in_place=in_place, view=view)
        platform, device = self._backend.platform.name, self._backend.device
        return Part(memory, View(view.address, view.layout, platform, device))

    def _allocate(self, layout: Layout) -> Part:
        if self._takes_out:
            self._takes_out, part = (
                False,
                self._take(self._task.out, "out", self._views["out"], True),
            )
            of_type(part, "out", layout.dtype)
            of_shape(part, "out", layout.shape)
            return part
        self._makers.append(maker(self._like, layout, self._backend))
        array = self._makers[-1]()
        part = self._take(array, "the result", buffers.view(array, "the result"), True)
        part.memory.is_fresh = True
        return part

    def launcher(self) -> Launcher:
        launch, is_barred = self._launcher(), self._wants_determinism
        if not self.recorder.may_vary:
            return launch
        return lambda *given: None if is_barred() else launch(*given)

    def _launcher(self) -> Launcher:
        launch, makers = self.plan.launch, self._makers
        given = picker([at for at, each in enumerate(self._task.arrays) if each is not None])
        adopt = adopter_of(self._task.arrays[self._task.leader].__class__)

        def launch_into_new(arrays: Sequence[Any], out: Any, stream: Any) -> list[Any] | None:
            made: list[Any] = [*map(_call, makers)]
            outputs = made if out is None else [out, *made]
            if not launch((*given(arrays), *outputs), (), stream):
                return None
            return [e if e is out else adopt(e) for e in outputs] if adopt else outputs

        def launch_into_one(arrays: Sequence[Any], out: Any, stream: Any) -> list[Any] | None:
            """The usual case, which this makes 5% quicker."""
            result = make()
            return [result] if launch((*given(arrays), result), (), stream) else None

        if len(makers) != 1 or self._task.out is not None or adopt:
            return launch_into_new
        [make] = makers
        return launch_into_one


@cache
def _library_handle(backend: Backend) -> Any:
    handle = (cudnn if backend.is_cuda else miopen).Handle()
    handle._state_().make_private()
    return handle


def _plain_copy(backend: Backend, view: View, stream: Any) -> Any:
    """A copy of an array that is flipped, or lazily negated."""
    layout = layout_of(*view.described[:2], None)
    made = maker(view, layout, backend)()
    target, source = Seen(buffers.view(made, "the copy"), layout), Seen(view, view.described)
    copy(device_of(backend.platform.name, backend.device), target, source, view.twist, stream)
    return made
