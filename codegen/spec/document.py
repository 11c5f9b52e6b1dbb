"""Reads a YAML file into plain data, and remembers the line of each part."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..problems import InputError, Place, Problems, error
from . import slips

MAX_BYTES = 8 << 20
MAX_DEPTH = 32
MAX_NODES = 500_000  # with aliases expanded

Key = str | int
_MERGE = "<<"
_TOO_DEEP = f"a spec may be nested at most {MAX_DEPTH} deep"


@dataclass(slots=True)
class At:
    """A part of a document: `at / "classes" / name`."""

    file: str
    lines: dict[tuple[Key, ...], Place]
    path: tuple[Key, ...] = ()

    def __truediv__(self, key: Key) -> "At":
        return At(self.file, self.lines, (*self.path, key))

    @property
    def place(self) -> Place:
        """The line of this part, or of the nearest one around it that the file has."""
        path = self.path
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path) or Place(self.file, 1)

    def error(self, message: str) -> InputError:
        return error(self.place, message)


def read(path: Path, problems: Problems) -> tuple[Any, At]:
    """Every scalar stays text until the schema gives it a type, so `no` and `1.10` are safe."""
    if path.stat().st_size > MAX_BYTES:
        raise error(path, f"a spec file may have at most {MAX_BYTES >> 20} MiB")
    content = path.read_bytes()
    try:
        _screen(content, str(path))
        root = yaml.compose(content, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as failure:
        mark = failure.problem_mark or failure.context_mark
        line = mark.line + 1 if mark else 1
        lines = [each.decode(errors="replace") for each in content.splitlines()]
        is_too_deep = "nesting depth" in str(failure.problem)  # libyaml reads ahead of `_screen`
        message = _TOO_DEEP if is_too_deep else slips.explain(str(failure.problem), lines, line)
        raise error(Place(str(path), line), message) from None
    except yaml.reader.ReaderError as failure:
        line = content.count(b"\n", 0, failure.position) + 1
        raise error(Place(str(path), line), f"not UTF-8 text: {failure.reason}") from None
    at = At(str(path), {})
    return (None if root is None else _Converter(problems).convert(root, at)), at


def _screen(content: bytes, file: str) -> None:
    """Refuse tags, and whatever is too deep or too large once expanded, before a tree is built."""
    anchors: dict[str | None, tuple[int, int] | None] = {}  # sizes and heights, once known
    opened: list[tuple[str | None, int]] = []  # each with the count at its start
    deepest, count, documents = [0], 0, 0
    for event in yaml.parse(content, yaml.CBaseLoader):
        fault, size, height = "", 1, 0
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (1, 0)
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchors.get(event.anchor) or (1, 0)
            if event.anchor in anchors and anchors[event.anchor] is None:
                fault = "an alias may not stand inside its own anchor"
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = None
            opened.append((event.anchor, count))
            deepest.append(0)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            size, height = 0, deepest.pop() + 1
            anchors[anchor] = (count - start, height)
        elif isinstance(event, yaml.DocumentStartEvent) and (documents := documents + 1) > 1:
            fault = "a spec file holds one YAML document"
        count += size
        deepest[-1] = max(deepest[-1], height)
        if getattr(event, "tag", None):
            fault = "a spec may not use YAML tags"
        elif len(opened) + height > MAX_DEPTH:
            fault = _TOO_DEEP
        elif count > MAX_NODES:
            fault = f"a spec file may have at most {MAX_NODES:,} values, with its aliases expanded"
        if fault:
            raise error(Place(file, event.start_mark.line + 1 if event.start_mark else 1), fault)


def _is_cut_off(key: yaml.Node, value: yaml.Node, before: tuple[yaml.Node, yaml.Node]) -> bool:
    """Whether a key with no value is the rest of the unquoted text before it."""
    text = before[1]
    is_text = isinstance(text, yaml.ScalarNode) and bool(text.value) and not text.style
    has_no_value = isinstance(value, yaml.ScalarNode) and not value.value and not value.style
    if not (is_text and has_no_value):
        return False
    is_open = text.value.count("(") > text.value.count(")")
    return is_open or before[0].value == "summary" or not str(key.value).isidentifier()


class _Converter:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems

    def convert(self, node: yaml.Node, at: At) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return None if node.value == "" and not node.style else node.value
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                at.lines[(*at.path, index)] = Place(at.file, item.start_mark.line + 1)
            return [self.convert(item, at / index) for index, item in enumerate(node.value)]
        return self._mapping(node, at)

    def _mapping(self, node: yaml.Node, at: At) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise error(Place(at.file, node.start_mark.line + 1), "`<<` takes other mappings")
        mapping: dict[str, Any] = {}
        own: set[str] = set()
        for index, (key, value) in enumerate(node.value):
            place = Place(at.file, key.start_mark.line + 1)
            if (
                index
                and node.flow_style
                and _is_cut_off(key, value, before := node.value[index - 1])
            ):
                raise error(
                    place,
                    f"inside braces a comma ends the value of {before[0].value}: put it in quotes",
                )
            if not isinstance(key, yaml.ScalarNode):
                self._problems.add(place, "a key must be text; quote one that begins with { or [")
            elif key.value in own:
                self._problems.add(place, f"the key {key.value!r} is given twice")
            elif key.value == _MERGE:
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._mapping(base, at)
                    mapping |= {name: each for name, each in merged.items() if name not in own}
            else:
                own.add(key.value)
                at.lines[(*at.path, key.value)] = place
                mapping[key.value] = self.convert(value, at / key.value)
        return mapping
