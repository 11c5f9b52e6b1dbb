"""Writes generated packages, or says what writing them would change, and sums up."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from ..generate import Generated, default_output
from ..problems import error
from . import output

_STATES = ("wrapped", "raw only", "skipped")


def deliver(
    packages: Sequence[Generated],
    out: Path | None,
    *,
    check: bool = False,
    also: Mapping[Path, str] = {},
    preface: Sequence[str] = (),
) -> bool:
    """Whether anything was out of date. The files in `also` are written in the same step."""
    contents: dict[Path, dict[str, str | None]] = {
        file.parent: {file.name: text} for file, text in also.items()
    }
    lines, rows = list(preface), [["library", "release", *_STATES, "files changed"]]
    for each in packages:
        name, counts = each.plan.name, each.counts
        click.echo(f"{name}: read {each.source}", err=True)
        folder = (out or default_output()) / name
        if any(row[0] == name for row in rows[1:]):
            raise error(folder, f"two specs have the name {name}; give one at a time")
        changes = output.changes(folder, each.files)
        if changes:
            contents[folder] = {file: each.files.get(file) for file in changes}
        if check:
            lines += [f"{name}/{file} would be {change}" for file, change in changes.items()]
        rows.append([name, each.release, *(str(counts[e]) for e in _STATES), str(len(changes))])
    if not check:
        output.replace(contents)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    click.echo("\n".join(lines))
    return bool(contents)
