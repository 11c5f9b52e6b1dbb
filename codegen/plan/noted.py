"""Releases that have no model, as the spec's notes describe them. These are never stored."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from ..model import Model
from ..model.releases import RELEASE_NAME, Release, version_order
from ..problems import unknown
from ..spec.document import At
from ..spec.load import Spec
from ..spec.schema import NotedSpec


def with_noted(spec: Spec, models: Sequence[Release]) -> list[Release]:
    """The releases in order. A note gives way to a model of the release that it describes."""
    releases = list(models)
    for name, note in spec.library.version.noted.items():
        at = spec.at / "version" / "noted" / name
        if not RELEASE_NAME.fullmatch(name):
            raise at.error(f"{name!r} is not a release; it should look like 7.2.4")
        if not (spec.library.version.function and note.reports and note.source):
            raise at.error("a note needs `reports`, a `source`, and the library's version function")
        versions = sorted(tuple(map(int, each.split("."))) for each in note.reports)
        others = [each for each in models if each.name != note.like]
        if any(each.name == name or each.version in versions for each in others):
            continue
        if not models[-1].version and versions[0] > max(each.version for each in models):
            continue  # the newest model may be of this very release
        # A package from headers alone has no stored model for a note to start from.
        if (base := _base(note, versions[0], models, at)) is None:
            continue
        _require_known_names(note, models, at)
        noted = Release(name, versions[0], _changed(base.model, note), tuple(versions))
        later = (i for i, e in enumerate(releases) if _rank(e) > _rank(noted))
        releases.insert(next(later, len(releases)), noted)
    return releases


def _rank(release: Release) -> tuple[Any, ...]:
    return release.version, version_order(release.name)


def _base(
    note: NotedSpec, version: tuple[int, ...], models: Sequence[Release], at: At
) -> Release | None:
    if not note.like:
        return next((each for each in reversed(models) if () < each.version < version), None)
    by_name = {each.name: each for each in models}
    if note.like not in by_name and len(models) > 1:
        raise (at / "like").error(unknown("model", note.like, by_name))
    return by_name.get(note.like)


def _require_known_names(note: NotedSpec, models: Sequence[Release], at: At) -> None:
    constants = {name for each in models for name in each.model.constants}
    names = constants | {name for each in models for name in each.model.function}
    for key, patterns, known in ("lacks", note.lacks, names), ("numbers", note.numbers, constants):
        for pattern in patterns:
            if not any(fnmatchcase(each, pattern) for each in known):
                raise (at / key).error(unknown("name", pattern, known))


def _changed(model: Model, note: NotedSpec) -> Model:
    def kept(declarations: Any) -> Any:
        return tuple(
            replace(each, value=note.numbers[each.name]) if each.name in note.numbers else each
            for each in declarations
            if not any(fnmatchcase(each.name, pattern) for pattern in note.lacks)
        )

    enums = tuple(replace(each, enumerators=kept(each.enumerators)) for each in model.enums)
    return replace(model, functions=kept(model.functions), enums=enums, macros=kept(model.macros))
