"""Writes a launch's remaining checks as one function. Loops and calls would double their cost."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeAlias

from .fingerprints import READERS, Guard, Likeness
from .frames import Frame
from .library import Function
from .lifetime import Resource

# Takes an array for each variable. False means that it has launched nothing.
Shortcut: TypeAlias = Callable[..., bool]


def no_shortcut(*arrays: object) -> bool:
    return False


class Distance(NamedTuple):
    """Two buffers overlap if the second's address less the first's lies between low and high."""

    first: int
    second: int
    low: int
    high: int
    must_overlap: bool


class ShortcutWriter:
    """Buffers are numbered: first the variables, and then those at fixed addresses."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._names: list[str] = []
        self._addresses: list[str] = []
        self._before: list[str] = []
        self._refusals: list[str] = []

    def _name(self, value: object) -> str:
        """Values stay out of the text, so that one compilation serves all calls of a form."""
        name = f"v{len(self._values)}"
        self._values[name] = value
        return name

    def take(self, keys: list[Hashable], alignments: list[int], likeness: Likeness | None) -> None:
        """Begin with the variables. `likeness`, where it holds, stands for their keys."""
        name = self._name
        self._names = [f"array{index}" for index in range(len(keys))]
        self._addresses = [f"address{index}" for index in range(len(keys))]
        by_keys = []
        for array, address, key in zip(self._names, self._addresses, keys, strict=True):
            by_keys.append(f"{address}, key = {name(READERS)}[type({array})]({array})")
            by_keys.append(f"if key != {name(key)}: return False")
        for address, alignment in zip(self._addresses, alignments, strict=True):
            self._refusals.append(f"not {address} or {address} & {name(alignment - 1)}")
        self._before = by_keys
        if likeness is not None:
            test = likeness.test.format(*map(name, likeness.values), array=self._names)
            pairs = zip(self._addresses, self._names, strict=True)
            reads = [f"{address} = {array}{likeness.address}" for address, array in pairs]
            self._before = [f"if {test}:", *_indented(reads), "else:", *_indented(by_keys)]

    def keep_distances(self, fixed: Iterable[int], distances: Iterable[Distance]) -> None:
        addresses = [*self._addresses, *map(self._name, fixed)]
        for first, second, low, high, must_overlap in distances:
            apart = f"{addresses[second]} - {addresses[first]}"
            overlap = f"{self._name(low)} < {apart} < {self._name(high)}"
            self._refusals.append(f"not {overlap}" if must_overlap else overlap)

    def watch(self, watched: Iterable[tuple[Resource, object]], guards: Iterable[Guard]) -> None:
        name = self._name
        self._refusals += [f"{name(each)}.cache is not {name(cache)}" for each, cache in watched]
        for read, expected, arguments in guards:
            now, then = f"{name(read)}({', '.join(map(name, arguments))})", name(expected)
            if type(expected) is not int:  # it is usually the very object, and slow to compare
                now = f"(now := {now}) is not {then} and now"
            self._refusals.append(f"{now} != {then}")

    def finish(self, function: Function, frame: Frame) -> Shortcut:
        name, library = self._name, function.library
        locked = [f"if {each}: return False" for each in self._refusals]
        locked += [f"{name(cell)}.value = {self._addresses[slot]}" for slot, cell in frame.cells]
        locked.append(f"status = {name(function.bare)}(*{name(frame.arguments)})")
        body = [
            *self._before,
            # Half the cost of `with`. Acquired inside `try`, so that no interrupt leaves it held.
            f"lock = {name(library)}.lock",
            "try:",
            *_indented(["lock.acquire()", *locked]),
            "finally: lock.release()",
            f"if status in {name(function.success)}: return True",
            f"raise {name(library)}.status_error({name(function.__name__)}, status)",
        ]
        code = _compile("\n".join([f"def launch({', '.join(self._names)}):", *_indented(body)]))
        # Python tunes code to its globals, so each launch has a copy.
        return FunctionType(code.replace(), self._values)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


@lru_cache(maxsize=256)
def _compile(source: str) -> CodeType:
    namespace: dict[str, Any] = {}
    exec(compile(source, "<prepared launch>", "exec"), namespace)
    code: CodeType = namespace["launch"].__code__
    return code
