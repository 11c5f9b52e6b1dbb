"""Reads a YAML file into plain data, and remembers the line of each part."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..problems import InputError, Place, Problems, error

MAX_BYTES = 8 << 20
MAX_DEPTH = 32
MAX_NODES = 500_000  # with aliases expanded

Key = str | int
_MERGE = "<<"


@dataclass(slots=True)
class At:
    """A part of a document: `at / "classes" / name`."""

    file: str
    lines: dict[tuple[Key, ...], int]
    path: tuple[Key, ...] = ()

    def __truediv__(self, key: Key) -> "At":
        return At(self.file, self.lines, (*self.path, key))

    @property
    def place(self) -> Place:
        """The line of this part, or of the nearest one around it that the file has."""
        path = self.path
        while path and path not in self.lines:
            path = path[:-1]
        return Place(self.file, self.lines.get(path, 1))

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
        has_tab = b"\t" in b"".join(content.splitlines()[line - 1 : line])
        hint = " (this line has a tab; YAML is indented with spaces)" if has_tab else ""
        raise error(Place(str(path), line), f"{failure.problem}{hint}") from None
    except yaml.reader.ReaderError as failure:
        line = content.count(b"\n", 0, failure.position) + 1
        raise error(Place(str(path), line), f"not UTF-8 text: {failure.reason}") from None
    at = At(str(path), {})
    return (None if root is None else _Converter(problems).convert(root, at)), at


def _screen(content: bytes, file: str) -> None:
    """Refuse tags and deep nesting before a tree is built."""
    depth = 0
    for event in yaml.parse(content, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if getattr(event, "tag", None) or depth > MAX_DEPTH:
            place = Place(file, event.start_mark.line + 1 if event.start_mark else 1)
            too_deep = f"a spec may be nested at most {MAX_DEPTH} deep"
            raise error(place, too_deep if depth > MAX_DEPTH else "a spec may not use YAML tags")


class _Converter:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._count = 0

    def convert(self, node: yaml.Node, at: At) -> Any:
        self._count += 1
        if self._count > MAX_NODES or len(at.path) > MAX_DEPTH:
            raise at.error(f"aliases expand past {MAX_NODES} values or a depth of {MAX_DEPTH}")
        if isinstance(node, yaml.ScalarNode):
            return None if node.value == "" and not node.style else node.value
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                at.lines[(*at.path, index)] = item.start_mark.line + 1
            return [self.convert(item, at / index) for index, item in enumerate(node.value)]
        return self._mapping(node, at, 0)

    def _mapping(self, node: yaml.Node, at: At, merges: int) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode) or merges > MAX_DEPTH:
            raise error(Place(at.file, node.start_mark.line + 1), "`<<` takes other mappings")
        mapping: dict[str, Any] = {}
        own: set[str] = set()
        for key, value in node.value:
            place = Place(at.file, key.start_mark.line + 1)
            if not isinstance(key, yaml.ScalarNode):
                self._problems.add(place, "a key must be text; quote one that begins with { or [")
            elif key.value in own:
                self._problems.add(place, f"the key {key.value!r} is given twice")
            elif key.value == _MERGE:
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    self.convert(key, at)  # counts towards the limit
                    merged = self._mapping(base, at, merges + 1)
                    mapping |= {name: each for name, each in merged.items() if name not in own}
            else:
                own.add(key.value)
                at.lines[(*at.path, key.value)] = place.line
                mapping[key.value] = self.convert(value, at / key.value)
        return mapping
