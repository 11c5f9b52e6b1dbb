"""Headers to a model. Nothing outside this package imports clang."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ... import model as c
from ...spec.schema import HeaderSpec
from .declarations import Reader
from .macros import evaluate
from .source import Source
from .surveys import HeaderFile, Survey, installed_includes, survey

__all__ = ["HeaderFile", "Survey", "installed_includes", "parse", "read_integers", "survey"]

Declaration = TypeVar("Declaration", c.Function, c.Record, c.Enum, c.Typedef, c.Macro, c.Enumerator)


def parse(
    header: Path, folders: Sequence[Path], spec: HeaderSpec, only: Collection[str] | None = None
) -> c.Model:
    """Read `header`, with includes from `folders`; of its functions, all or `only` some."""
    if not spec.beta:
        return Reader(Source(header, folders, spec), only).model()
    full = Reader(Source(header, folders, spec, spec.beta), only).model()
    return _mark_beta(full, Reader(Source(header, folders, spec), only).names())


def read_integers(
    header: Path, folders: Sequence[Path], spec: HeaderSpec, macros: Sequence[str]
) -> tuple[int, ...] | None:
    """The values of these integer macros, or None unless the header defines them all."""
    found = evaluate(Source(header, folders, spec), macros)
    numbers = tuple(each.value for each in found if isinstance(each.value, int))
    return numbers if len(numbers) == len(macros) else None


def _mark_beta(full: c.Model, stable: Collection[str]) -> c.Model:
    def mark(declarations: tuple[Declaration, ...]) -> tuple[Declaration, ...]:
        return tuple(e if e.name in stable else replace(e, beta=True) for e in declarations)

    return replace(
        full,
        functions=mark(full.functions),
        records=mark(full.records),
        enums=tuple(replace(each, enumerators=mark(each.enumerators)) for each in mark(full.enums)),
        typedefs=mark(full.typedefs),
        macros=mark(full.macros),
    )
