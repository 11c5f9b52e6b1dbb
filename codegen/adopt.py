"""Stores the model of a new release, and regenerates with it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from . import headers, releases
from .problems import Problems, error
from .regenerate import Generated, generate_from, matching
from .releases import Release
from .spec.load import Spec


class Adoption(NamedTuple):
    model_file: Path
    model_text: str
    generated: Generated


def read_source(spec: Spec, source: str, include_folders: Sequence[str]) -> Release:
    """A model file, or anything that holds the header."""
    if source.endswith(".json"):
        return releases.read(Path(source))
    found = headers.require(spec, [source])
    return headers.read(spec, headers.require(spec, [str(found.header), source, *include_folders]))


def prepare(
    spec: Spec, new: Release, name: str | None, source: str, problems: Problems
) -> Adoption:
    """All that adopting would write. Nothing is written unless all of it can be."""
    known = releases.stored(spec.models)
    same = matching(new, known)
    if name is None and new.name == headers.UNSTORED and same is None:
        raise error(source, "these headers do not name their release; give it with --as")
    name = name or (same.name if same and new.name == headers.UNSTORED else new.name)
    if not releases.RELEASE_NAME.fullmatch(name):
        raise error("--as", f"{name!r} is not a release; it should look like 7.2.4")
    replaced = next((each for each in known if each.name == name), new)
    new = replace(new, name=name, version=new.version or replaced.version)
    known = [each for each in known if each.name != name] + [new]
    known.sort(key=lambda each: releases.version_order(each.name))
    generated = generate_from(spec, known, name, source, problems)
    return Adoption(spec.models / f"{name}.json", releases.to_json(new), generated)
