"""Memory that is taken for one launch."""

from collections.abc import Callable, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, TypeAlias

from ..arrays.frameworks.base import Allocator

# Its bytes, the cells for its address, and whether it starts zeroed.
Scratch: TypeAlias = tuple[int, list[Any], bool]

_nbytes = itemgetter(0)


def call_with_scratch(
    call: Callable[..., Any],
    arguments: Sequence[Any],
    scratch: Sequence[Scratch],
    allocator: Allocator,
    stream: int,
    api: Any,
) -> Any:
    # As in `holding`, one call takes all the blocks and one gives them back.
    blocks: list[Any] = []
    giving_back = map(allocator[1], blocks) if allocator[1] else ()
    try:
        blocks.extend(map(allocator[0], map(_nbytes, scratch), repeat(stream)))
        for (nbytes, cells, zeroed), block in zip(scratch, blocks, strict=False):
            for cell in cells:
                cell.value = int(block)
            if zeroed:
                api.memset_async(int(block), 0, nbytes, stream)
        return call(*arguments)
    finally:
        any(giving_back)
