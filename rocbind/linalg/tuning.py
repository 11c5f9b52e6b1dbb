"""Finds the fastest of a problem's algorithms by timing them on the device."""

import ctypes
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from statistics import median
from typing import Any, TypeAlias

from ..errors import StatusError
from ..runtime.arrays import buffers
from ..runtime.launch.prepared import prepare
from .backend import Backend, Descriptors, NoAlgorithmError
from .operands import Signature

Progress: TypeAlias = Callable[[int, int], object]

CANDIDATES = 64

_FINALISTS = 4
_FINAL_ROUNDS = 7
_MILLISECONDS_A_TIMING = 2.0
_MOST_LAUNCHES_A_TIMING = 100
_QUEUEING_MICROSECONDS = 40  # more than a prepared launch takes
_WORTHWHILE = 0.99  # a smaller gain over the heuristic's choice may be noise
_QUIET_SECONDS = 2.0


def fastest(signature: Signature, given: Mapping[str, Any], progress: Progress | None) -> Any:
    """The best of the heuristic's results. They write to memory of our own, never to `given`."""
    backend = signature.backend
    return backend.platform.call_on(backend.device, _fastest, signature, given, progress)


def _fastest(signature: Signature, given: Mapping[str, Any], progress: Progress | None) -> Any:
    backend, layouts, problem = signature
    views = {name: buffers.view(array, name) for name, array in given.items()}
    with _Stopwatch(backend) as stopwatch:
        out = backend.memory.empty(layouts["out"].nbytes, "uint8")
        # Bare addresses need no ordering, which would be timed too.
        addresses = {name: view.address for name, view in views.items()} | {"out": out.as_raw()}
        descriptors = Descriptors(backend, problem)
        descriptors.point_to(addresses)
        candidates = descriptors.candidates(CANDIDATES)
        workspace = backend.memory.empty(max(1, *(e.workspace_size for e in candidates)), "uint8")
        options = {
            "beta": int("c" in given),
            "workspace": workspace.as_raw(),
            "stream": stopwatch.stream,
        }
        launches = {}
        for index, each in enumerate(candidates):
            with suppress(StatusError):  # the heuristic may offer what the launch then declines
                arguments = descriptors.arguments(addresses)
                launch = prepare(backend.api.matmul, *arguments, algo=each.algo, **options)
                launch()
                launches[index] = launch
        if not launches:
            raise NoAlgorithmError(f"none of {backend.library.title}'s algorithms ran {problem}")
        winner = race(launches, stopwatch.time, progress or _Reporter(str(problem)))
    return candidates[winner]


def race(
    launches: Mapping[int, Callable[[], None]],
    timed: Callable[[Callable[[], None], int], float],
    progress: Progress,
) -> int:
    """The key of the fastest launch. The first is the incumbent, which keeps a near tie."""
    incumbent = next(iter(launches))
    total = len(launches) + _FINAL_ROUNDS * min(len(launches), _FINALISTS)
    once = max(timed(launches[incumbent], 3), 1e-6)
    repeats = min(int(_MILLISECONDS_A_TIMING / once) + 1, _MOST_LAUNCHES_A_TIMING)
    done = 0

    def measure(key: int) -> float:
        nonlocal done
        milliseconds = timed(launches[key], repeats)
        done += 1
        progress(done, total)
        return milliseconds

    heats = {key: measure(key) for key in launches}
    rivals = sorted(heats.keys() - {incumbent}, key=heats.__getitem__)[: _FINALISTS - 1]
    # Finalists take turns, as the device's clock drifts with its temperature and power.
    finalists = [incumbent, *rivals]
    rounds = [
        {key: measure(key) for key in finalists[:: -1 if index % 2 else 1]}
        for index in range(_FINAL_ROUNDS)
    ]
    shares = {key: median(each[key] / each[incumbent] for each in rounds) for key in finalists}
    best = min(finalists, key=shares.__getitem__)
    return best if shares[best] < _WORTHWHILE else incumbent


class _Stopwatch(ExitStack):
    """A stream of its own on an idle device, and two events."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._api = backend.platform.api
        backend.platform.synchronize()
        self.stream = backend.memory.Stream()
        self._start, self._stop = (self._api.event_create(flags=0) for _ in range(2))
        self.callback(self._api.event_destroy, self._start)
        self.callback(self._api.event_destroy, self._stop)
        self.callback(self.stream.synchronize)

    def time(self, launch: Callable[[], None], repeats: int) -> float:
        """The milliseconds that one launch takes on the device."""
        api, stream = self._api, self.stream.as_raw()
        # The stream sleeps while the launches are queued, so that the host's pace does not count.
        api.launch_host_func(stream, _usleep(), _QUEUEING_MICROSECONDS * (repeats + 4))
        launch()
        api.event_record(self._start, stream)
        for _ in range(repeats):
            launch()
        api.event_record(self._stop, stream)
        api.event_synchronize(self._stop)
        return api.event_elapsed_time(self._start, self._stop) / repeats


@cache
def _usleep() -> int:
    return ctypes.cast(ctypes.CDLL(None).usleep, ctypes.c_void_p).value or 0


class _Reporter:
    """Shows progress on standard error, once a run has become long."""

    def __init__(self, problem: str) -> None:
        self._problem, self._next = problem, time.monotonic() + _QUIET_SECONDS

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _QUIET_SECONDS
            print(f"rocbind: tuning {self._problem}: {done} of {total} timings", file=sys.stderr)
