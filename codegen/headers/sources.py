"""A release to compare or to adopt, from wherever the user has it."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .. import headers
from ..model import releases
from ..model.releases import Release
from ..problems import InputError, Problem
from ..spec.load import Spec
from . import upstream


class Source(NamedTuple):
    release: Release
    label: str  # for a report: the release's name if it has one, else what the user gave
    origin: str


def read(spec: Spec, source: str, folders: Sequence[str], known: Sequence[Release]) -> Source:
    """A model file, anything that holds the header, or else the name of a stored release."""
    for each in known:
        if each.name == source and not Path(source).exists():
            return Source(each, each.name, f"the stored model of {each.name}")
    if _is_model(Path(source)):
        release = releases.read(Path(source))
        return Source(release, release.name, source)
    found = headers.require(spec, [source], folders)
    release = headers.read(spec, found)
    same = releases.matching(release, known)
    if release.name == headers.UNSTORED and same and release.version in ((), same.version):
        release = same
    label = source if release.name == headers.UNSTORED else release.name
    return Source(release, label, str(found.header))


def fetch(spec: Spec, tag: str, repository: str | None, folders: Sequence[str]) -> Source:
    """A tag of upstream's git, or its `latest` release."""
    with tempfile.TemporaryDirectory(prefix="rocbind-") as scratch:
        checkout = Path(scratch).resolve() / "checkout"
        taken = upstream.take_header(spec, tag, repository, checkout)
        try:
            release = headers.read(spec, headers.require(spec, [str(checkout)], folders))
        except InputError as failure:  # name the files as git does: this copy will be gone
            raise InputError(
                Problem(at._replace(file=at.file.replace(f"{checkout}/", f"{taken.name}:")), text)
                for at, text in failure.problems
            ) from None
    release = replace(release, name=taken.release or release.name)
    return Source(release, taken.name, f"{taken.name} of {taken.repository}")


def _is_model(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.is_dir()
