"""What a launch needs of a framework that has a current stream and an allocator."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

from ...values.layouts import Layout
from ..views import View

# Whether other arrays lie as some did, and how the address of one is read.
Matcher: TypeAlias = tuple[Callable[..., bool], Callable[[Any], int]]
# Takes bytes on a stream's address, as something that `int` reads. Then what gives that back,
# unless dropping it does.
Allocator: TypeAlias = tuple[Callable[[int, int], Any], Callable[[Any], object] | None]


class Framework:
    key: Callable[[Any], Hashable]  # equal for arrays of one layout and device
    address_of: Callable[[Any], int]

    def read(self, array: Any) -> View:
        raise NotImplementedError

    def stream_reader(self, device: int) -> Callable[[], int]:
        """Gives the address of the current stream."""
        raise NotImplementedError

    def device_reader(self) -> Callable[[], int]:
        raise NotImplementedError

    def maker(self, layout: Layout, device: int) -> Callable[[], Any]:
        """Makes arrays of this layout."""
        raise NotImplementedError

    def allocator(self, stream: int, is_capturing: Callable[[int], object]) -> Allocator | None:
        """Its allocator, if that is safe for scratch on this stream, which is its current one."""
        raise NotImplementedError

    def matcher(self, arrays: Sequence[Any]) -> Matcher:
        key, types = self.key, [*map(type, arrays)]
        keys = [*map(key, arrays)]

        def fits(*others: Any) -> bool:
            return [*map(type, others)] == types and [*map(key, others)] == keys

        return fits, self.address_of
