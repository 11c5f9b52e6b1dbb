"""Orders findings for a reader: the news first, and each type's members under it."""

from collections.abc import Sequence
from typing import NamedTuple

from .impact import Finding
from .rules import SEVERITIES


class Item(NamedTuple):
    finding: Finding
    members: list[Finding]  # that came or went with it


def fold(findings: Sequence[Finding]) -> list[Item]:
    items = {id(each): Item(each, []) for each in findings}
    types = {
        (each.change.name, verb): each
        for each in findings
        for kind, _, verb in [each.change.rule.partition("-")]
        if kind in ("enum", "struct") and verb in ("added", "removed")
    }
    for each in findings:
        whole = types.get((each.part_of, each.change.rule.partition("-")[2]))
        if whole is not None and whole is not each:
            items[id(whole)].members.append(items.pop(id(each)).finding)
    return sorted(items.values(), key=_rank)


def _rank(item: Item) -> tuple[int, bool, bool, bool]:
    change, entries, python, *_ = item.finding
    is_function = change.rule.startswith(("function", "parameter", "return"))
    return SEVERITIES.index(change.severity), not entries, not is_function, not python
