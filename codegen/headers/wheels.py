"""Reads a release from the wheels that pip finds. Nothing is installed."""

import sys
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .. import headers
from ..model.releases import Release
from ..problems import error
from ..spec.load import Spec
from .git import run
from .tags import LATEST, NUMBER


def read(spec: Spec, wanted: str, folders: Sequence[str], scratch: Path) -> tuple[Release, str]:
    """The release and its wheel's version. The other wheels have what its header includes."""
    own, *others = spec.library.upstream.wheels
    if wanted != LATEST and not NUMBER.fullmatch(wanted):
        raise error(own, f"{wanted!r} is not a version of this wheel, such as 13.1.0")
    versions = [_take(own if wanted == LATEST else f"{own}=={wanted}.*", scratch / "0")]
    versions += [_take(each, scratch / str(at)) for at, each in enumerate(others, 1)]
    own_folder, *rest = (str(scratch / str(at) / "include") for at in range(len(versions)))
    release = headers.read(spec, headers.require(spec, [own_folder], [*folders, *rest]))
    if release.name == headers.UNSTORED:
        release = replace(release, name=".".join(versions[0].split(".")[:2]))
    return release, versions[0]


def _take(requirement: str, folder: Path) -> str:
    """Unpack its headers into `folder/include`, and give its version."""
    options = "--no-deps", "--only-binary=:all:", "--disable-pip-version-check", "--quiet"
    command = sys.executable, "-m", "pip", "download", *options, "--dest", folder, requirement
    run(requirement, "pip download", *command)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            if "/include/" in (path := f"/{member.filename}"):
                member.filename = path[path.index("/include/") :]
                archive.extract(member, folder)
    wheel.unlink()
    return wheel.name.split("-")[1]
