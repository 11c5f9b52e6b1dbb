"""The stages of a formula that reduces along axes."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ..runtime.launch.series import Part

_WORD = re.compile(r"\b[a-z_]\w*")


class Reduction(NamedTuple):
    kind: str
    formula: str
    centred: str = ""  # of a scatter: the formula whose deviations are squared


def total(formula: str) -> Reduction:
    return Reduction("sum", formula)


def largest(formula: str) -> Reduction:
    return Reduction("largest", formula)


def scatter(formula: str, mean: str) -> Reduction:
    """The sum of squared deviations. `mean` is the stage that holds the formula's mean."""
    return Reduction("sum", f"(({formula}) - {mean}) * (({formula}) - {mean})", formula)


Stages: TypeAlias = Mapping[str, Reduction | str]
Outputs: TypeAlias = Sequence[tuple[Part | None, str]]


def names_in(formula: str) -> set[str]:
    return {*_WORD.findall(formula)}


def in_terms(formula: str, terms: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: terms.get(word[0], word[0]), formula)


def in_passes(stages: Stages) -> list[str | dict[str, Reduction]]:
    """The name of each formula, and the reductions that can share a pass, in order."""
    passes: list[str | dict[str, Reduction]] = []
    for name, stage in stages.items():
        last = passes[-1] if passes else ""
        if isinstance(stage, str):
            passes.append(name)
        elif isinstance(last, dict) and not names_in(stage.formula) & last.keys():
            last[name] = stage
        else:
            passes.append({name: stage})
    return passes
