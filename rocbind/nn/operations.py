"""An operation, and the path from a call of it to its launcher."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ..runtime.arrays.frameworks import is_tracing, needs_pytorch
from .tasks import LAUNCHERS, Task

# Takes a Recorder, the arrays and the settings. It checks them and declares its outputs, then
# yields once, and then records its launches.
Body: TypeAlias = Callable[..., Iterator[None]]

OPERATIONS: dict[str, "Operation"] = {}
_find = LAUNCHERS.get


class Operation:
    """A layer's forward and backward bodies, with what frameworks must know of it."""

    def __init__(
        self,
        name: str,
        arrays: str,
        forward: Body,
        backward: Body | None,
        *,
        required: int = 1,
        differentiable: int | None = None,
        updated: Sequence[str] = (),
        unread: Sequence[str] = (),
        uncopied: Sequence[str] = (),
        autocast: str = "",
        saves_result: bool = False,
        works_in_place: bool = False,
        uses_library_on: Sequence[str] = (),
    ) -> None:
        """Of the `arrays`, the first so many are `required`, and likewise `differentiable`.

        The backward body needs only the layouts of those that are `unread`, so autograd need not
        keep them. `vjp` needs no copy of those, nor of the `uncopied`, which are ours or only give
        an order of elements. `autocast` is "narrow" or "wide". The library is cuDNN or MIOpen, by
        platform.
        """
        self.name, self.arrays, self.forward, self.backward = (
            name,
            arrays.split(),
            forward,
            backward,
        )
        self.required, self.autocast, self.saves_result = required, autocast, saves_result
        self.differentiable = len(self.arrays) if differentiable is None else differentiable
        self.updated = [self.arrays.index(each) for each in updated]
        self.unread = [self.arrays.index(each) for each in unread]
        self.uncopied = uncopied
        self.works_in_place, self.uses_library_on = works_in_place, uses_library_on
        OPERATIONS[name] = self


class Request(NamedTuple):
    """`vjp` passes one as `out`, to get the call's task in place of each of its results."""

    out: Any


def _fixed(settings: tuple[Any, ...]) -> tuple[Any, ...]:
    """A list may change before a gradient is planned."""
    return tuple((*each,) if isinstance(each, list) else each for each in settings)


def apply(
    operation: Operation,
    arrays: tuple[Any, ...],
    settings: tuple[Any, ...],
    out: Any,
    stream: Any,
    autotune: bool = False,
) -> Any:
    """The outputs of the operation, of which the first is its result."""
    if not (is_traced := is_tracing()):
        if out is not None and type(out) is Request:
            return [Task(operation, arrays, _fixed(settings), out.out, stream, autotune, True)] * 2
        try:
            sizes = arrays[0].shape, arrays[operation.required - 1].nbytes
            launchers = _find(
                (operation, settings, out is None, autotune, sizes, *map(type, arrays)), ()
            )
        except (AttributeError, TypeError, RuntimeError):
            settings = _fixed(settings)
            launchers = _find(Task(operation, arrays, settings, out, stream, autotune).key, ())
        for launch in launchers:
            if (outputs := launch(arrays, out, stream)) is not None:
                return outputs
    if is_traced or needs_pytorch([e for e in (*arrays, out) if e is not None] or [None]):
        from . import pytorch

        return pytorch.apply(operation, arrays, settings, out, stream, autotune)
    return Task(operation, arrays, settings, out, stream, autotune).run()
