"""Launches one planned matmul on any arrays that fit it. It keeps none of its matrices alive."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..runtime import buffers
from ..runtime.fingerprints import fingerprints
from ..runtime.replay import Replay
from . import records, tuning
from .backend import Descriptors
from .operands import Signature, allocator

Settings: TypeAlias = tuple[Any, Any, Any]  # alpha, beta and the stream


@dataclass(slots=True)
class _Checked:
    settings: Settings
    replay: Replay


class Launcher:
    """Its arrays come in the order of its signature."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.is_tuned = False
        self.workspace_bytes = 0
        self._layouts = dict(signature.layouts)
        self._library = signature.backend.library
        self._matrices = 3 + ("c" in self._layouts)
        self._points = len(self._layouts) > self._matrices
        self._pointed: tuple[list[int], list[Hashable]] = ([], [])
        self._allocators: dict[type, Callable[[], Any]] = {}
        self.checked: _Checked | None = None
        self._descriptors: Descriptors | None = None
        self._algo: Any = None

    def plan(self, given: Mapping[str, Any]) -> None:
        """Choose the algorithm: one that tuning has found, or else the heuristic's first."""
        backend, _, problem = self.signature
        if not self._layouts["out"].nbytes:
            return
        self._descriptors = descriptors = Descriptors(backend, problem)
        descriptors.point_to(given)
        recorded = records.find(descriptors, tuning.CANDIDATES)
        self.is_tuned = recorded is not None
        self._choose(recorded or descriptors.candidates(1)[0])

    def tune(self, given: Mapping[str, Any], progress: tuning.Progress | None) -> None:
        self._require_fit(given)
        if self._descriptors is not None:
            best = tuning.fastest(self.signature, given, progress)
            records.add(self._descriptors, best)
            self._choose(best)
        self.is_tuned = True

    def _choose(self, candidate: Any) -> None:
        with self._library.lock:
            self._algo, self.workspace_bytes = candidate.algo, candidate.workspace_size
            self.checked = None

    def allocate(self, a: object) -> Any:
        """An array for the result, of the kind of `a`."""
        make = self._allocators.get(type(a))
        if make is None:
            if not (layout := self._layouts["out"]).contiguous:
                raise TypeError(f"out must be given, as the plan was made for {layout}")
            make = self._allocators[type(a)] = allocator(type(a), layout, self.signature.backend)
        return make()

    def launch_quickly(self, arrays: Sequence[Any], settings: Settings) -> bool:
        """Launch if all is as it was the last time, the addresses aside."""
        checked = self.checked
        if checked is None or settings != checked.settings:
            return False
        if not self._points:
            return checked.replay.shortcut(*arrays)
        # The addresses of a bias and of scales lie in the descriptor.
        pointed = fingerprints(arrays[self._matrices :])
        with self._library.lock:
            if pointed != self._pointed:
                if pointed[1] != self._pointed[1] or None in pointed[1]:
                    return False
                self._point_to(dict(zip(self._layouts, arrays, strict=True)))
                self._pointed = pointed
            return checked.replay.shortcut(*arrays)

    def launch(self, arrays: Sequence[Any], settings: Settings) -> None:
        with self._library.lock:
            self._launch(dict(zip(self._layouts, arrays, strict=True)), settings)
            self._pointed = fingerprints(arrays[self._matrices :])

    def _point_to(self, given: Mapping[str, Any]) -> None:
        if self._points and self._descriptors is not None:
            self._pointed = ([], [])
            self._descriptors.point_to(given)

    def _launch(self, given: dict[str, Any], settings: Settings) -> None:
        self._require_fit(given)
        descriptors, checked = self._descriptors, self.checked
        if descriptors is None:
            return
        self._point_to(given)
        arrays = list(given.values())
        if checked and settings == checked.settings and checked.replay.launch_in_order(arrays):
            return
        alpha, beta, stream = settings
        matmul = self.signature.backend.api.matmul
        options = {"alpha": alpha, "beta": beta, "algo": self._algo, "stream": stream}
        earlier = checked.replay if checked else None
        arguments = descriptors.arguments(given)
        replay = Replay(matmul, arguments, options, self._names(), earlier, watch=False)
        replay.launch_first(arrays)
        self.checked = _Checked(settings, replay)

    def _names(self) -> list[str]:
        """What the library's `matmul` calls each of our arrays."""
        assert self._descriptors is not None
        names = {"a": "b", "b": "a"} if self.signature.problem.swapped else {}
        names |= {name: f"desc's {each}" for name, each in self._descriptors.attributes.items()}
        return [(names | {"out": "d"}).get(name, name) for name in self._layouts]

    def _require_fit(self, given: Mapping[str, Any]) -> None:
        """Say what does not fit under our own names, which the library's call would swap."""
        backend, _, problem = self.signature
        a, b = (problem.first, problem.second)[:: -1 if problem.swapped else 1]
        matrices = {"a": a, "b": b, "c": problem.c, "out": problem.d, "bias": problem.d}
        views = {}
        for name, array in given.items():
            view = buffers.take(array, backend.platform.name, name, writes=name == "out")
            if view.layout != self._layouts[name]:
                planned, found = self._layouts[name], view.layout or "an address"
                raise ValueError(f"{name} must be {planned}, as it was planned, not {found}")
            if view.device not in (None, backend.device):
                raise ValueError(f"{name} must be on device {backend.device}, not {view.device}")
            if (matrix := matrices.get(name)) and view.alignment < matrix.alignment:
                raise ValueError(
                    f"{name} must be aligned to {matrix.alignment} bytes, as it was planned, "
                    f"not {view.alignment}"
                )
            views[name] = view
        out = views.pop("out", None)
        for name, view in views.items():
            is_out = (
                name == "c" and out and (view.address, view.layout) == (out.address, out.layout)
            )
            if out is not None and buffers.overlap(out, view) and not is_out:
                raise ValueError(f"out must not share memory with {name}, unless it is c itself")
