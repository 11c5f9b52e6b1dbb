"""Faults in the generator's input, collected so that all are reported at once."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Problem(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class InputError(Exception):
    """The run cannot go on, because of these problems."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(map(str, self.problems)))


class AlreadyReported(InputError):
    """Work rests on something whose own problem has been recorded."""

    def __init__(self) -> None:
        super().__init__([])


def error(place: Place | object, message: str) -> InputError:
    """Make the error for one problem, at a place or in a file as a whole."""
    return InputError([Problem(place if isinstance(place, Place) else Place(str(place)), message)])


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that a name is unknown, and which valid name is nearest."""
    nearest = difflib.get_close_matches(name[:200], sorted(valid), n=1, cutoff=0)
    return f"unknown {what} {name!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")


class Problems:
    """Collects the problems of independent pieces of work."""

    def __init__(self) -> None:
        self.found: list[Problem] = []
        self.failed = False

    def add(self, place: Place, message: str) -> None:
        self.found.append(Problem(place, message))
        self.failed = True

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as failure:
            self.found += failure.problems
            self.failed = True

    def raise_any(self) -> None:
        if self.failed:
            raise InputError(self.found)

    @contextmanager
    def reported(self) -> Iterator["Problems"]:
        """Raise at the end with all that was found, whether it was added or raised."""
        with self.collecting():
            yield self
        self.raise_any()
