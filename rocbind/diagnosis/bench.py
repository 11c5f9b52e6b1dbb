"""What a check of the self-test is, and what it works with."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Pairs: TypeAlias = Iterator[tuple[Any, Any]]  # a result on the device, and NumPy's


class Bench:
    """Makes arrays of one element type on the current device."""

    def __init__(self, memory: Any, dtype: str) -> None:
        self.memory, self.dtype, self._rng = memory, dtype, np.random.default_rng(0)

    def random(self, *shape: int, dtype: str = "") -> tuple[Any, Any]:
        """An array on the device and its values, which every type holds exactly."""
        dtype, whole = dtype or self.dtype, self._rng.integers(-8, 9, (2, *shape))
        values = whole[0] + 1j * whole[1] if dtype.startswith("complex") else whole[0]
        if dtype.startswith("float8"):
            return self._float8(whole[0], dtype), whole[0] / 4
        values = values if dtype == "int8" else values / 4
        return self.memory.to_device(values, dtype), values

    def _float8(self, quarters: Any, dtype: str) -> Any:
        """NumPy has no such type, so these are its bits."""
        fraction, exponent = np.frexp(np.abs(quarters) / 4)
        biased = exponent + (7 if dtype.endswith("fnuz") else 6)
        bits = (quarters < 0) * 128 + biased * 8 + (fraction * 16 - 8)
        return self.memory.to_device(np.where(quarters, bits, 0).astype("uint8")).view(dtype)

    def empty(self, *shape: int, dtype: str = "") -> Any:
        return self.memory.empty(shape, dtype or self.dtype)


class Check(NamedTuple):
    name: str
    compute: Callable[[Bench], Pairs]
    dtypes: tuple[str, ...]
    on_some_gpus: tuple[str, ...] = ()  # types that the library may decline
