"""Timing several contenders in turn, and their ratios with a spread."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Ratio(NamedTuple):
    """The median over the rounds, and its quartiles."""

    median: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.median:.2f} ({self.low:.2f} to {self.high:.2f})"


def interleaved(timers: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """Each round starts with another contender, so drift and warm caches favour none."""
    names = list(timers)
    times: dict[str, list[float]] = {name: [] for name in names}
    for index in range(rounds):
        start = index % len(names)
        for name in names[start:] + names[:start]:
            times[name].append(timers[name]())
    return times


def ratio(numerators: Sequence[float], denominators: Sequence[float]) -> Ratio:
    shares = (one / other for one, other in zip(numerators, denominators, strict=True))
    low, median, high = statistics.quantiles(shares, n=4)
    return Ratio(median, low, high)
