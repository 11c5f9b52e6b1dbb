"""What an operation is given to declare its outputs and to record its launches."""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar
from weakref import WeakMethod

from ..errors import Error
from ..kernels.elements import compute
from ..kernels.rows import along
from ..kernels.stages import total
from ..linalg import records
from ..linalg.backend import Backend
from ..runtime.arrays.memory import NULL
from ..runtime.arrays.views import View
from ..runtime.launch.calls import Launch
from ..runtime.launch.series import Part, Series
from ..runtime.values.layouts import Layout, layout_of
from .views import corner, ranked, strides_like

Algorithm = TypeVar("Algorithm")
# Gives a library's algorithms with their names, the likeliest first; or only the one named.
Offer: TypeAlias = Callable[[str | None], Iterator[tuple[str, Algorithm]]]


class Choices(NamedTuple):
    """What overrides a library's own choice of algorithms."""

    forced: Mapping[records.Key, Any] = {}
    failed: Collection[tuple[records.Key, str]] = ()  # those that it offered, and could not launch


class Outputs:
    """Notes the layouts of an operation's outputs. That needs no device, so tracing uses it."""

    def __init__(self, is_saving: bool, needs: Sequence[bool], saved: Sequence[Part]) -> None:
        self.is_saving = is_saving  # whether a gradient will follow, which may need more outputs
        self.saved = saved  # in a gradient: the outputs that were kept for it
        self.layouts: list[Layout] = []
        self._needs = needs

    def output(
        self, dtype: str, shape: Sequence[int], strides: Sequence[int] | None = None
    ) -> Part:
        self.layouts.append(layout_of(dtype, tuple(shape), strides and tuple(strides)))
        return self._allocate(self.layouts[-1])

    def output_like(self, model: Part, dtype: str = "") -> Part:
        return self.output(dtype or model.dtype, model.shape, strides_like(model.shape, model))

    def gradients(self, *inputs: Part | None) -> list[Part | None]:
        """An output for each of the first inputs, if its gradient is needed."""
        pairs = zip(inputs, self._needs, strict=False)
        return [self.output_like(each) if each and is_needed else None for each, is_needed in pairs]

    def _allocate(self, layout: Layout) -> Part:
        return Part(NULL, View(0, layout))


class Recorder(Outputs, Series):
    """Records an operation on real arrays."""

    def __init__(
        self,
        call: Launch,
        backend: Backend,
        allocate: Callable[[Layout], Part],
        choices: Choices,
        is_deterministic: bool,
        *gradient: Any,
    ) -> None:
        Outputs.__init__(self, *gradient)
        Series.__init__(self, call)
        self.backend, self._choices = backend, choices
        self.is_deterministic, self.may_vary = is_deterministic, False  # from run to run
        self._allocator = WeakMethod(allocate)  # a cycle would keep the arrays until a collection
        self.untuned: dict[records.Key, Offer[Any]] = {}  # the choices that nothing has timed
        self.chosen: set[tuple[records.Key, str]] = set()

    def _allocate(self, layout: Layout) -> Part:
        allocate = self._allocator()
        assert allocate is not None
        return allocate(layout)

    def copy(self, target: Part, source: Part) -> Part:
        """Convert and copy. Along each axis the source is cut short, or extended with zeros."""
        common = [*map(min, target.shape, source.shape)]
        if tuple(common) != target.shape:
            compute(self, target, "0")
        compute(self, corner(target, common), "source", source=corner(source, common))
        return target

    def sum_into(self, target: Part | None, source: Part) -> None:
        """Sum along the axes in which the target is broadcast."""
        if target is not None:
            target = ranked(target, len(source.shape))
            axes = [at for at, size in enumerate(target.shape) if size == 1]
            along(self, axes, {"whole": total("part")}, [(target, "whole")], part=source)

    def key_of(self, problem: str) -> records.Key:
        """The name of a problem of cuDNN or MIOpen in the tuning file."""
        identity = self.backend.identity_of(self.call.handle._library_)
        return records.Key(**identity, problem=problem + ", deterministic" * self.is_deterministic)

    def choose(self, key: records.Key, offer: Offer[Algorithm]) -> Algorithm:
        """The algorithm that tuning has found for this problem, or else the library's first."""
        if key in self._choices.forced:
            forced: Algorithm = self._choices.forced[key]
            return forced
        if (name := records.recall(key)) is not None:
            for _, each in offer(name):
                return each
            records.forget(key)
            message = f"ignoring the tuned algorithm for {key.problem}: it is no longer offered"
            warnings.warn(message, stacklevel=2)
        for name, each in offer(None):
            if (key, name) not in self._choices.failed:
                self.untuned[key] = offer
                self.chosen.add((key, name))
                return each
        raise Error(f"{key.library} has no algorithm for {key.problem}")
