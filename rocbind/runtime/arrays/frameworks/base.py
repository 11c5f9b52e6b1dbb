"""What a launch needs of a framework that has a current stream and an allocator."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from ...values.layouts import Layout
from ..views import View

# Takes bytes on a stream's address, as something that `int` reads. Then what gives that back,
# unless dropping it does.
Allocator: TypeAlias = tuple[Callable[[int, int], Any], Callable[[Any], object] | None]
# A mapping, a key, and the value that it has while a matcher's word is enough.
Ordinary: TypeAlias = tuple[Mapping[str, object], str, object]
# Tells whether other arrays are like the first but for their addresses. Then, if that is not
# always enough, what tells when it is not.
Guards: TypeAlias = tuple[Callable[..., bool], Callable[[], bool] | None]


class RowGuards(NamedTuple):
    """Checks that arrays are like the earlier ones, except that some may have more or fewer
    rows."""

    fits: Callable[..., bool]
    is_barred: Callable[[], bool] | None
    size_of: Callable[[Any], Hashable]  # tells apart those that pass
    is_packed: Callable[[Any], bool] | None = None  # which they must pass too
    are_packed: bool = False  # those that pass are contiguous, and as long in the last axis
    may_nest: bool = False  # and then `fits` must never see an array that `is_nested`
    # Takes arrays that have passed, and gives a quicker `fits` that is all that their like need.
    exactly: Callable[..., Callable[..., bool]] | None = None


class Framework:
    key: Callable[[Any], Hashable]  # equal for arrays that a launch may take for each other
    address_of: Callable[[Any], int]
    arrays: type
    ordinary: Ordinary = ({"": 0}, "", 0)
    # Tells the framework that these arrays are being written.
    mark_written: Callable[[Sequence[Any]], object] | None = None

    def is_ordinary(self) -> bool:
        return self.ordinary[0][self.ordinary[1]] == self.ordinary[2]

    def wants_determinism(self) -> bool:
        """Whether the program has asked for results that are the same in every run."""
        return False

    def read(self, array: Any) -> View:
        raise NotImplementedError

    def stream_reader(self, device: int) -> Callable[[], int]:
        """Gives the address of the current stream."""
        raise NotImplementedError

    def device_reader(self) -> Callable[[], int]:
        raise NotImplementedError

    def has_type(self, dtype: str) -> bool:
        raise NotImplementedError

    def maker(self, layout: Layout, device: int, call_on: Any) -> Callable[[], Any]:
        """Makes arrays of this dense layout. `call_on` is the platform's."""
        raise NotImplementedError

    def allocator(self, stream: int, is_capturing: Callable[[int], object]) -> Allocator | None:
        """Return the framework's allocator, if it is safe for scratch on this stream."""
        raise NotImplementedError

    def guards(self, arrays: Sequence[Any]) -> Guards:
        key, types = self.key, [*map(type, arrays)]
        keys = [*map(key, arrays)]
        return lambda *others: [*map(type, others)] == types and [*map(key, others)] == keys, None

    def row_guards(self, arrays: Sequence[Any], loose: Sequence[int]) -> RowGuards:
        """Return guards that let the arrays at the positions in `loose` have other rows."""
        return RowGuards(*self.guards(arrays), attrgetter("nbytes"))

    def matcher(self, arrays: Sequence[Any]) -> Callable[..., bool]:
        """Combine the two guards into one function."""
        fits, is_barred = self.guards(arrays)
        return (lambda *others: not is_barred() and fits(*others)) if is_barred else fits
