"""MIOpen releases, as Debian builds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import cache, debian, launcher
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
    suites = debian.rocm_suites()
    packages = [debian.find(name, "MIOpen", release, suites) for name in _PACKAGES]
    announce(f"downloading MIOpen {release}")
    debian.unpack(debian.with_libraries(packages, suites, except_for=_NOT_NEEDED), folder)
