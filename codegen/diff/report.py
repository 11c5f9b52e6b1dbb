"""A diff as text, Markdown or JSON."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..emit.markdown import escape
from ..problems import Place
from .folding import Item, fold
from .impact import Finding
from .rules import SEVERITIES, Severity, Shown

_LISTED = 6  # spec entries, and Python names, for one finding; JSON has them all


@dataclass
class Report:
    title: str
    old: str
    new: str
    findings: Sequence[Finding]

    def groups(self) -> Iterator[tuple[Severity, list[Item]]]:
        items = fold(self.findings)
        for severity in SEVERITIES:
            if some := [each for each in items if each.finding.change.severity == severity]:
                yield severity, some

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.old} to {self.new}"

    @property
    def totals(self) -> str:
        return ", ".join(f"{len(some)} {name}" for name, some in self.groups()) or "no change"


def as_text(report: Report) -> str:
    lines = [report.heading]
    for severity, some in report.groups():
        lines += ["", severity, *(line for each in some for line in item_lines(each))]
    return "\n".join([*lines, "", report.totals])


def item_lines(item: Item) -> list[str]:
    finding, change = item.finding, item.finding.change
    values = " -> ".join(_printable(each) for each in (change.old, change.new) if each is not None)
    lines = [f"  {change.rule}  {_subject(item)}: {values}"]
    touched = (("spec", [*map(show_place, finding.entries)]), ("python", finding.python))
    return lines + [f"      {label}: {_some(items)}" for label, items in touched if items]


def as_markdown(report: Report) -> str:
    lines = [f"# {escape(report.heading)}", "", f"{report.totals.capitalize()}."]
    for severity, some in report.groups():
        lines += ["", f"## {severity.capitalize()}", ""]
        lines += ["| Rule | C name | Old | New | Spec | Python |", "|---|---|---|---|---|---|"]
        for item in some:
            change, entries, python, *_ = item.finding
            cells = [change.rule, _subject(item), _printable(change.old), _printable(change.new)]
            cells += [_some([*map(show_place, entries)]), _some(python)]
            lines.append(f"| {' | '.join(map(escape, cells))} |")
    return "\n".join(lines)


def as_json(report: Report) -> str:
    changes = [
        {
            "rule": change.rule,
            "severity": change.severity,
            "name": change.name,
            "old": _finite(change.old),
            "new": _finite(change.new),
            "part": change.part or None,
            "enum": change.enum or None,
            "beta": is_beta,
            "spec": [{"file": _short(each.file), "line": each.line} for each in entries],
            "python": python,
        }
        for change, entries, python, is_beta, _ in report.findings
    ]
    return json.dumps({"old": report.old, "new": report.new, "changes": changes}, indent=2)


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "json": as_json,
}


def _subject(item: Item) -> str:
    change = item.finding.change
    kinds = Counter(each.change.rule.partition("-")[0] for each in item.members)
    remarks = [change.part, "beta" * item.finding.is_beta]
    remarks += [f"with {count} {kind}{'s' * (count > 1)}" for kind, count in kinds.items()]
    said = ", ".join(filter(None, remarks))
    return f"{change.name} ({said})" if said else change.name


def _printable(value: Shown) -> str:
    """A macro's string may hold line breaks, or a terminal's control codes."""
    text = "" if value is None else str(value)
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _finite(value: Shown) -> Shown:
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _some(items: Sequence[str]) -> str:
    more = len(items) - _LISTED
    return ", ".join(items[:_LISTED]) + (f" and {more} more" if more > 0 else "")


def show_place(place: Place) -> str:
    return f"{_short(place.file)}:{place.line}"


def _short(file: str) -> str:
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else file
