"""Stored models: one versioned JSON file for each release of a library."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from .model import Model, Named
from .problems import Place, error

FORMAT = 1
RELEASE_NAME = re.compile(r"\d+(\.\d+)*([-+][\w.]+)?", re.ASCII)

_MODEL = TypeAdapter(Model)
_VERSION = TypeAdapter(tuple[int, ...])
_IDENTIFIER = re.compile(r"[\w$]+")


@dataclass(frozen=True)
class Release:
    name: str
    version: tuple[int, ...]  # as the library reports it; empty if the headers do not tell
    model: Model


def version_order(name: str) -> tuple[tuple[int, ...], str]:
    return tuple(int(number) for number in re.findall(r"\d+", name)), name


def stored(folder: Path) -> list[Release]:
    """The releases in a folder, oldest first."""
    return sorted(map(read, folder.glob("*.json")), key=lambda each: version_order(each.name))


def read(path: Path) -> Release:
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as failure:
        place = Place(str(path), getattr(failure, "lineno", 1))
        raise error(place, f"damaged model: {getattr(failure, 'msg', failure)}") from None
    place = Place(str(path), 1)
    if not isinstance(data, dict) or "format" not in data:
        raise error(place, "not a model: it has no format")
    if (found := data.pop("format")) != FORMAT:
        raise error(place, f"this model has format {found}; this rocbind reads format {FORMAT}")
    missing = {"release", "version", *(each.name for each in fields(Model))} - set(data)
    if missing:
        raise error(place, f"damaged model: it has no {min(missing)}")
    try:
        name, version = str(data.pop("release")), _VERSION.validate_python(data.pop("version"))
        model = _MODEL.validate_python(data)
    except ValidationError as failure:
        fault = failure.errors()[0]
        where = ".".join(map(str, fault["loc"][:3]))
        raise error(place, f"damaged model: {where}: {fault['msg']}") from None
    if not RELEASE_NAME.fullmatch(name):
        raise error(place, f"damaged model: {name!r} is not the name of a release")
    for fault_text in _faults(model, model):
        raise error(place, f"damaged model: {fault_text}")
    return Release(name, version, model)


def _faults(part: Any, model: Model) -> Iterator[str]:
    """What the types alone cannot rule out: a name that is none, or one that nothing declares."""
    if isinstance(part, tuple):
        for each in part:
            yield from _faults(each, model)
    elif is_dataclass(part):
        values = vars(part)
        if not _IDENTIFIER.fullmatch(values.get("name", "_")):
            yield f"{values['name']!r} is not a C name"
        if isinstance(part, Named) and part.name not in getattr(model, part.kind):
            yield f"{part.name} is used but not declared"
        for value in list(values.values()):
            if not isinstance(value, str | int):
                yield from _faults(value, model)


def to_json(release: Release) -> str:
    """One declaration a line, so that a change to a model reads well in a review."""
    data = _MODEL.dump_python(release.model, exclude_defaults=True)
    head = {"format": FORMAT, "release": release.name, "version": release.version}
    parts = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
    for kind in fields(Model):
        lines = ",".join(f"\n    {json.dumps(each)}" for each in data.get(kind.name, ()))
        parts.append(f'"{kind.name}": [{lines}\n  ]' if lines else f'"{kind.name}": []')
    return "{\n  " + ",\n  ".join(parts) + "\n}\n"
