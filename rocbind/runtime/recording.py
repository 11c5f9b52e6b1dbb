"""Runs a generated function's checks, and catches its launch instead of making it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from threading import get_ident
from typing import Any, NoReturn

from .arrays import NULL, View
from .calls import Launch, Use
from .library import Function, Library
from .lifetime import Descriptor, Resource


class Recorded(Exception):
    """A launch that has passed its checks. Raising it ends the function that would make it."""

    function: Function
    arguments: tuple[Any, ...]
    uses: list[Use]
    descriptors: list[Descriptor]
    handle: Resource
    reopen: Callable[[], Launch]


class _Recorder(Launch):
    own_scratch: list[Any]
    _taken = 0

    def scratch(self, nbytes: int) -> View:
        """Not the handle's: a captured graph may use it at any time, on any stream."""
        if not nbytes:
            return NULL
        blocks, index = self.own_scratch, self._taken
        self._taken += 1
        if index == len(blocks) or blocks[index].nbytes < nbytes:
            blocks[index : index + 1] = [self._allocate(nbytes)]
        return self.buffer(blocks[index], "scratch", writes=True)

    def run(self, function: Function, *arguments: Any) -> NoReturn:
        self._require_placement()
        cls, name, stream = self._arguments
        recorded = Recorded()
        recorded.function, recorded.arguments = function, arguments
        recorded.uses, recorded.descriptors = self.uses, self.descriptors
        recorded.handle = self._context._resource
        recorded.reopen = partial(Launch, cls, self._context, name, stream)
        raise recorded


def library_of(function: Any) -> Library:
    """The library of a function that can be prepared."""
    library: Library | None = getattr(function, "_prepared_by", None)
    if library is None:
        name = getattr(function, "__qualname__", type(function).__name__)
        raise TypeError(f"{name} cannot be prepared: only calls that launch and return nothing can")
    return library


def record(
    function: Callable[..., None],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    scratch: list[Any],
) -> Recorded:
    """Scratch comes from the list given, which grows as needed."""
    recorder = object.__new__(_Recorder)
    recorder.own_scratch = scratch
    Launch.substitutes[get_ident()] = recorder
    try:
        function(*args, **kwargs)
    except Recorded as recorded:
        return recorded.with_traceback(None)
    finally:
        Launch.substitutes.pop(get_ident(), None)
    raise AssertionError(f"{function} did not launch")
