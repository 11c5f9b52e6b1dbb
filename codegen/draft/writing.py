"""Writes an outline as YAML."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ..spec.schema import FORMAT
from .entries import ClassEntry, Entry, Outline

_INTRODUCTION = """\
# Drafted by regenerate-bindings, from names and types alone. It works as it stands.
# Each `out` is taken to be one value in host memory.
# With `returns_status`, C's result is returned as it is, and not checked.
# An entry in comments stays raw only: answer its questions, then remove the comment marks."""


class Line(NamedTuple):
    text: str
    entry: Entry | None = None


def write(outline: Outline) -> list[Line]:
    texts = [*_INTRODUCTION.splitlines(), f"format: {FORMAT}", "", "library:"]
    for key, value in outline.library.items():
        if isinstance(value, dict):
            texts += [f"  {key}:", *(f"    {name}: {_flow(each)}" for name, each in value.items())]
        else:
            texts.append(f"  {key}: {_flow(value)}")
    return [
        *map(Line, texts),
        *section("enums", outline.enums),
        *section("classes", outline.classes),
        *section("functions", outline.functions),
    ]


def section(title: str, entries: list[Any]) -> list[Line]:
    lines = [Line(""), Line(f"{title}:"), *_indented(_decided_first(entries), "  ")]
    return lines if entries else []


def _decided_first(entries: list[Any]) -> Iterator[Line]:
    for entry in sorted(entries, key=lambda each: not each.is_decided):
        lines = _class(entry) if isinstance(entry, ClassEntry) else _entry(entry)
        yield from _indented(lines, "" if entry.is_decided else "# ")


def _entry(entry: Entry) -> Iterator[Line]:
    if entry.is_decided:
        yield Line(f"{_flow(entry.name)}: {_flow(entry.keys)}", entry)
        return
    yield from _block(entry)
    if entry.parameter_questions:
        yield Line("  parameters:")
        for name, question in entry.parameter_questions.items():
            yield Line(f"    {_flow(name)}: {{}}  # {question}")


def _block(entry: Entry) -> Iterator[Line]:
    yield Line(f"{_flow(entry.name)}:", entry)
    yield from (Line(f"  # {' '.join(each.split())}") for each in entry.questions)
    yield from (Line(f"  {key}: {_flow(value)}", entry) for key, value in entry.keys.items())


def _class(entry: ClassEntry) -> Iterator[Line]:
    yield from _block(entry)
    yield Line("  methods:", entry)
    yield from _indented(_decided_first(entry.methods), "    ")


def _indented(lines: Iterator[Line], margin: str) -> Iterator[Line]:
    return (Line(margin + each.text, each.entry) for each in lines)


def _flow(value: object) -> str:
    """A value on one line, quoted wherever any reader of YAML might take it for something else."""
    options: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "width": 1 << 30}
    return str(yaml.dump([value], Dumper=yaml.CSafeDumper, **options)).strip()[1:-1]
