"""Prepared calls: checked and converted once, launched many times."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ParamSpec, Protocol

from . import arrays, recording
from .arrays import Buffer
from .operands import Bound
from .replay import Replay
from .shortcuts import Shortcut, no_shortcut

Parameters = ParamSpec("Parameters")


class Prepared(Protocol):
    """A checked call. It keeps its arguments alive, and has scratch memory of its own."""

    def __call__(self, **buffers: Buffer) -> None: ...


def prepare(
    function: Callable[Parameters, None], /, *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Prepared:
    """Check a call of a computing function or method without launching it."""
    call = _CheckedCall(function, inspect.signature(function).bind(*args, **kwargs).arguments)

    # Python enters a function more quickly than an object's `__call__`.
    def launch(**buffers: Buffer) -> None:
        """Launch. A keyword replaces that buffer, this once, by another of the same layout."""
        if buffers:
            call.launch_on(buffers)
        elif not call.again():
            call.launch()

    launch.__qualname__ = f"prepared {function.__qualname__}"
    return launch


class _CheckedCall:
    __slots__ = ("_arguments", "_buffers", "_function", "_library", "_replay", "again")

    def __init__(self, function: Callable[..., None], arguments: Mapping[str, Any]) -> None:
        self._function, self._library = function, recording.library_of(function)
        self._arguments = {name: _snapshot(each) for name, each in arguments.items()}
        self._adopt(self._check(self._arguments, None))

    def _check(self, arguments: dict[str, Any], earlier: Replay | None) -> Replay:
        return Replay(self._function, (), arguments, list(arguments), earlier)

    def _adopt(self, replay: Replay) -> None:
        self._replay = replay
        self._buffers = {name: _buffer_in(self._arguments[name]) for name in replay.names}
        self.again: Shortcut = no_shortcut

    def launch(self) -> None:
        with self._library.lock:
            buffers = list(self._buffers.values())
            if not self._replay.launch_in_order(buffers):
                self._adopt(self._check(self._arguments, self._replay))
                buffers = list(self._buffers.values())
                self._replay.launch_first(buffers)
            self.again = self._replay.repeater(buffers)

    def launch_on(self, given: dict[str, Buffer]) -> None:
        with self._library.lock:
            buffers = self._buffers | given
            if len(buffers) > len(self._buffers):
                name, valid = min(given.keys() - self._buffers), ", ".join(self._buffers)
                raise TypeError(f"{name} cannot be replaced; this call's buffers are {valid}")
            if self._replay.launch(list(buffers.values())):
                return
            if not self._replay.is_current:
                self._adopt(self._check(self._arguments, self._replay))
            # Another alignment or overlap may be fine too, which only the full checks can tell.
            arguments = self._arguments | {
                name: self._argument(name, given[name]) for name in given
            }
            replay = self._check(arguments, self._replay)
            replay.launch_first([buffers[name] for name in replay.names])

    def _argument(self, name: str, buffer: Buffer) -> object:
        """What stands for a new buffer in the full call."""
        original, layout = self._arguments[name], self._replay.layout_of(name)
        if isinstance(original, Bound):
            return Bound(original.descriptor, buffer)
        if layout is not None and (found := arrays.view(buffer, name).layout) != layout:
            raise ValueError(f"{name} must be {layout}, as when it was prepared, not {found}")
        return buffer


def _buffer_in(argument: Any) -> Any:
    return argument.buffer if isinstance(argument, Bound) else argument


def _snapshot(argument: object) -> object:
    """A copy that later changes to the caller's containers do not reach."""
    if isinstance(argument, Bound):
        return Bound(argument.descriptor, argument.buffer)
    if isinstance(argument, Mapping):
        return {key: _snapshot(each) for key, each in argument.items()}
    if isinstance(argument, Sequence) and not isinstance(argument, str | bytes):
        return [_snapshot(each) for each in argument]
    return argument
