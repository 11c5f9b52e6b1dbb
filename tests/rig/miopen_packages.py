"""MIOpen releases, as Debian builds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import cache, debian, launcher
from .errors import ReleaseGone
from .tools import announce

MIOPEN_RELEASES = ("7.2.4", "6.4.3")

# The dropout kernels include rocRAND's headers.
_PACKAGES = ("libmiopen1", "libmiopen-dev", "libamdhip64-dev", "librocrand-dev")
# The rest of ROCm is what the stand-in replaces.
_NOT_NEEDED = r"lib(amd|hip|hsa|roc|clang|miopen-tests)"


@dataclass(frozen=True)
class MIOpen:
    """One release, unpacked under `root` with the C and C++ runtimes that it needs."""

    release: str
    root: Path

    @property
    def include(self) -> Path:
        """The folder that holds miopen/miopen.h and the real hip/ headers."""
        return self.root / "usr/include"

    @property
    def library(self) -> Path:
        """libMIOpen.so.1, which loads only under `python`."""
        return self.root / debian.LIBRARY_FOLDER / "libMIOpen.so.1"

    @cached_property
    def python(self) -> Path:
        """A script that starts the current interpreter with this release on the stand-in.

        The first use downloads clang and builds the stand-in.
        """
        return launcher.python_script(self.release, self.include, self.library)


def miopen(release: str) -> MIOpen:
    """Fetch a release unless it is cached. Raises ReleaseGone if Debian has dropped it."""
    return MIOpen(release, cache.entry(f"miopen/{release}", lambda into: _fetch(release, into)))


def _fetch(release: str, folder: Path) -> None:
    # A release enters experimental and later moves to sid, one package at a time.
    suites = [debian.Suite("sid"), debian.Suite("experimental")]
    packages = [_find(name, release, suites) for name in _PACKAGES]
    announce(f"downloading MIOpen {release}")
    debian.unpack(debian.with_libraries(packages, suites, except_for=_NOT_NEEDED), folder)


def _find(name: str, release: str, suites: list[debian.Suite]) -> debian.Package:
    others = []
    for suite in suites:
        for package in suite.offers(name):
            if package.upstream_version == release:
                return package
            others.append(f"{package.version} in {suite.name}")
    raise ReleaseGone(release, f"{name} is {', '.join(others) or 'in neither suite'}")
