"""The clang that compiles MIOpen's kernels for the CPU."""

from dataclasses import dataclass
from pathlib import Path

from . import cache, debian
from .errors import RigError
from .tools import announce

# The oldest on offer is taken. Before 16, clang lacks _Float16 or opaque pointers on x86.
_VERSIONS = range(16, 30)
# The first three come with g++, and must match the system's loader. The driver never loads
# libclang.
_NOT_NEEDED = r"libc6|libstdc\+\+|libgcc|libclang1"


@dataclass(frozen=True)
class Clang:
    program: Path
    library_path: str


def clang() -> Clang:
    """Fetch clang from the machine's own suite, so that it runs on the machine's C library."""
    codename = debian.host_codename()
    root = cache.entry(f"clang/{codename}", lambda into: _fetch(debian.Suite(codename), into))
    (llvm,) = root.glob("usr/lib/llvm-*")
    # Up to Debian 12, some libraries are packaged under /lib.
    folders = [root / debian.LIBRARY_FOLDER, root / "lib/x86_64-linux-gnu", llvm / "lib"]
    return Clang(llvm / "bin/clang", ":".join(map(str, folders)))


def _fetch(suite: debian.Suite, folder: Path) -> None:
    version = next((each for each in _VERSIONS if suite.offers(f"clang-{each}")), None)
    if version is None:
        raise RigError(f"Debian {suite.name} has no clang {_VERSIONS[0]} or newer")
    announce(f"downloading clang {version}")
    names = f"clang-{version}", f"libclang-common-{version}-dev"
    packages = [suite.offers(name)[0] for name in names]
    debian.unpack(debian.with_libraries(packages, [suite], except_for=_NOT_NEEDED), folder)
