"""Writes an outline as YAML. A question that several entries have is asked once, at the top."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from ..spec.schema import FORMAT
from .entries import ClassEntry, Entry, Outline, Question
from .families import joined

_INTRODUCTION = """\
# Drafted by regenerate-bindings, from names and types alone. It works as it stands.
# Each `out` is taken to be one value in host memory.
# With `returns_status`, C's result is returned as it is, and not checked.
# An entry in comments stays raw only: answer its questions, then remove the comment marks."""

_UNNAMED = re.compile(r"arg\d+n*")  # a rule for such a name would mean nothing


class Line(NamedTuple):
    text: str
    entry: Entry | None = None


def write(outline: Outline) -> list[Line]:
    methods = [each for cls in outline.classes for each in joined(cls.methods)]
    writer = Writer([*methods, *joined(outline.functions)])
    texts = [*_INTRODUCTION.splitlines(), *writer.shared_questions(), f"format: {FORMAT}"]
    texts += ["", "library:"]
    for key, value in outline.library.items():
        if key == "conventions":
            texts += _conventions(value, [*writer.shared_rules()])
        elif isinstance(value, dict):
            texts += [f"  {key}:", *(f"    {name}: {_flow(each)}" for name, each in value.items())]
        else:
            texts.append(f"  {key}: {_flow(value)}")
    return [
        *map(Line, texts),
        *writer.section("enums", outline.enums),
        *writer.section("classes", outline.classes),
        *writer.section("functions", outline.functions),
    ]


def _conventions(keys: Mapping[str, Any], asked: Sequence[str]) -> list[str]:
    rules = [*(f"- {_flow(each)}" for each in keys["parameters"]), *asked]
    lines = [f"{name}: {_flow(each)}" for name, each in keys.items() if name != "parameters"]
    lines += ["parameters:"] * bool(rules) + [f"  {each}" for each in rules]
    return ["  conventions:"] * bool(lines) + [f"    {each}" for each in lines]


class Writer:
    def __init__(self, functions: Sequence[Entry]) -> None:
        entries, self._counts = Counter[Question](), Counter[Question]()
        for each in functions:
            entries.update(set(each.questions))
            self._counts.update(dict.fromkeys(each.questions, each.count))
        self._shared = [each for each, _ in self._counts.most_common() if entries[each] > 1]
        texts = dict.fromkeys(each.text for each in self._shared)
        numbers = {text: f"Q{number}" for number, text in enumerate(texts, 1)}
        self._labels = {each: numbers[each.text] for each in self._shared}

    def shared_questions(self) -> Iterator[str]:
        for each in self._shared:
            if not each.parameter:
                label, count = self._labels[each], self._counts[each]
                yield f"# {label}, of {count} functions: {_line(each.text)}"

    def shared_rules(self) -> Iterator[str]:
        """One answer here serves every parameter of that name."""
        by_text = defaultdict[str, list[Question]](list)
        for each in self._shared:
            by_text[each.text] += [each] * bool(each.parameter)
        for text, some in by_text.items():
            yield from [f"# {self._labels[some[0]]}: {text}"] if some else ()
            for each in (e for e in some if not _UNNAMED.fullmatch(e.parameter)):
                rule = {"named": [each.parameter], "means": dict(each.proposal)}
                yield f"# - {_flow(rule)}  # in {self._counts[each]} functions"

    def section(self, title: str, entries: Sequence[Entry]) -> list[Line]:
        lines = [Line(""), Line(f"{title}:"), *_indented(self._decided_first(entries), "  ")]
        return lines if entries else []

    def _decided_first(self, entries: Sequence[Entry]) -> Iterator[Line]:
        are_functions = not any(isinstance(each, ClassEntry) for each in entries)
        for each in sorted(joined(entries) if are_functions else entries, key=_is_open):
            lines = self._class(each) if isinstance(each, ClassEntry) else self._entry(each)
            yield from _indented(lines, "" if each.is_decided else "# ")

    def _entry(self, entry: Entry) -> Iterator[Line]:
        own = [each for each in entry.questions if each not in self._labels]
        labels = sorted({self._labels[each] for each in entry.questions if each not in own})
        see = f"  # see {', '.join(labels)}" if labels else ""
        if not own:
            yield Line(f"{_flow(entry.name)}: {_flow(entry.keys)}{see}", entry)
            return
        given = entry.keys.get("parameters", {})
        yield from self._block(entry, own, see)
        if given or any(each.parameter for each in own):
            yield Line("  parameters:")
        yield from (Line(f"    {_flow(name)}: {_flow(keys)}") for name, keys in given.items())
        for text, name, proposal in (each for each in own if each.parameter):
            yield Line(f"    {_flow(name)}: {_flow(dict(proposal))}  # {entry.types[name]}: {text}")

    def _block(self, entry: Entry, questions: Sequence[Question], see: str = "") -> Iterator[Line]:
        yield Line(f"{_flow(entry.name)}:", entry)
        yield from [Line(see)] * bool(see)
        yield from (Line(f"  # {_line(each.text)}") for each in questions if not each.parameter)
        for key, value in entry.keys.items():
            if key != "parameters":
                yield Line(f"  {key}: {_flow(value)}", entry)

    def _class(self, entry: ClassEntry) -> Iterator[Line]:
        yield from self._block(entry, entry.questions)
        yield Line("  methods:", entry)
        yield from _indented(self._decided_first(entry.methods), "    ")


def _is_open(entry: Entry) -> bool:
    return not entry.is_decided


def _line(text: str) -> str:
    return " ".join(text.split())


def _indented(lines: Iterator[Line], margin: str) -> Iterator[Line]:
    return (Line(margin + each.text, each.entry) for each in lines)


def _flow(value: object) -> str:
    """A value on one line, quoted wherever any reader of YAML might take it for something else."""
    options: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "width": 1 << 30}
    return str(yaml.dump([value], Dumper=yaml.CSafeDumper, **options)).strip()[1:-1]
