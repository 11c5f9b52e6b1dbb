"""hipBLASLt releases, as Debian builds them."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import cache, debian, launcher
from .errors import ReleaseGone
from .miopen_packages import MIOPEN_RELEASES, miopen
from .tools import announce, run

HIPBLASLT_RELEASES = ("7.2.4", "7.1.1")
# The library chooses kernels from a table for each GPU. This one's has float8 too.
ARCHITECTURE = "gfx1201"

_RECORDER = Path(__file__).with_name("launch_recorder.cpp")
_OTHER_ARCHITECTURES = [
    f"*{ARCHITECTURE[:end]}[!{ARCHITECTURE[end]}]*" for end in range(len("gfx"), len(ARCHITECTURE))
]
_KERNELS = ["*.co", "*.hsaco"]  # Only the emulator can run them.


@dataclass(frozen=True)
class HipblasLt:
    release: str
    root: Path

    @property
    def include(self) -> Path:
        """The folder that holds hipblaslt/hipblaslt.h and the headers that it includes."""
        return self.root / "usr/include"

    @property
    def library(self) -> Path:
        """libhipblaslt.so.1, which loads only under `python`."""
        return self.root / debian.LIBRARY_FOLDER / "libhipblaslt.so.1"

    @cached_property
    def python(self) -> Path:
        """A script that starts the current interpreter with this release on the stand-in."""
        environment = {
            "ROCBIND_HIPBLASLT_LIBRARY": self.library,
            "ROCBIND_TEST_HIPBLASLT": self.release,
            "ROCBIND_TEST_RECORDER": _recorder(),
            "STANDIN_ARCH": ARCHITECTURE,
        }
        python = miopen(self._miopen_with_its_runtime()).python
        return launcher.with_environment(f"hipblaslt-{self.release}", python, environment)

    def _miopen_with_its_runtime(self) -> str:
        """A stand-in is built for each MIOpen, under the name of that ROCm's HIP runtime."""
        dynamic = run("readelf", "--dynamic", self.library)
        for release in MIOPEN_RELEASES:
            if f"[libamdhip64.so.{release.partition('.')[0]}]" in dynamic:
                return release
        raise ReleaseGone("hipBLASLt", self.release, "no stand-in has the HIP that it links to")


def hipblaslt(release: str = HIPBLASLT_RELEASES[0], *, with_kernels: bool = False) -> HipblasLt:
    """Fetch a release unless it is cached. Raises ReleaseGone if Debian has dropped it."""
    unneeded = [*_KERNELS * (not with_kernels), *_OTHER_ARCHITECTURES]
    name = f"hipblaslt/{release}-{cache.digest(*unneeded)}"
    return HipblasLt(release, cache.entry(name, lambda into: _fetch(release, into, unneeded)))


def _fetch(release: str, folder: Path, unneeded: list[str]) -> None:
    suites = debian.rocm_suites()
    packages = [
        debian.find(name, "hipBLASLt", release, suites)
        for name in ("libhipblaslt1", "libhipblaslt-dev")
    ]
    # It has a version of its own.
    packages.append(packages[0].suite.offers("libhipblas-common-dev")[0])
    announce(f"downloading hipBLASLt {release}")
    debian.unpack(packages, folder, except_for=unneeded)
    # Debian builds 7.1 against HIP 6, which lacks element types that ROCm 7.1 has.
    shutil.copytree(miopen(MIOPEN_RELEASES[0]).include / "hip", folder / "usr/include/hip")


def _recorder() -> Path:
    name = "liblaunch_recorder.so"

    def build(folder: Path) -> None:
        run("g++", "-std=c++17", "-shared", "-fPIC", _RECORDER, "-o", folder / name)

    return cache.entry(f"standin/recorder-{cache.digest(_RECORDER.read_bytes())}", build) / name
