"""Building the stand-in libraries that one MIOpen release links to."""

import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import cache
from .tools import announce, require, run

POPEN_LIBRARY = "libstandin_popen.so"

_SOURCES = Path(__file__).parent / "standin"
# The runtime comes first, as rocBLAS links to it.
_LIBRARY_SOURCES = {
    "libamdhip64": ["runtime/*.cpp"],
    "librocblas": ["libraries/rocblas.cpp"],
    "libroctx64": ["libraries/roctx.cpp"],
    "libamd_comgr": ["libraries/comgr.cpp", "libraries/compilation.cpp"],
    "libhiprtc": ["libraries/hiprtc.cpp", "libraries/compilation.cpp"],
    "libstandin_popen": ["libraries/popen.cpp"],
}


def build(release: str, include: Path, libmiopen: Path) -> Path:
    """Return a folder with lib/, and a copy of compiler/ that outlives this checkout."""

    def fill(folder: Path) -> None:
        require("g++", "readelf")
        announce(f"building the stand-in for MIOpen {release}")
        shutil.copytree(_SOURCES / "compiler", folder / "compiler")
        (folder / "lib").mkdir()
        _build_libraries(_sonames(libmiopen), include, folder / "lib")

    return cache.entry(f"standin/{release}-{_source_digest()}", fill)


def _source_digest() -> str:
    files = [path for path in _SOURCES.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return cache.digest(*(path.read_bytes() for path in [Path(__file__), *sorted(files)]))


def _sonames(libmiopen: Path) -> dict[str, str]:
    """The libraries to stand in for, under the names by which this release asks for them."""
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", run("readelf", "--dynamic", libmiopen))
    by_stem = {soname.split(".")[0]: soname for soname in [*needed, POPEN_LIBRARY]}
    # rocbind's own kernels need hiprtc, also where MIOpen does not.
    by_stem.setdefault("libhiprtc", by_stem["libamdhip64"].replace("amdhip64", "hiprtc"))
    return {stem: by_stem[stem] for stem in _LIBRARY_SOURCES if stem in by_stem}


def _sources_of(stem: str) -> list[Path]:
    return sorted(path for pattern in _LIBRARY_SOURCES[stem] for path in _SOURCES.glob(pattern))


def _build_libraries(sonames: dict[str, str], include: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        objects = {
            source: Path(scratch, f"{source.stem}.o")
            for stem in sonames
            for source in _sources_of(stem)
        }
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda source: _compile(source, objects[source], include), objects))
        for stem, soname in sonames.items():
            inputs: list[str | Path] = [objects[source] for source in _sources_of(stem)]
            for script in _SOURCES.glob(f"*/{stem}.map"):
                inputs += ["-Xlinker", f"--version-script={script}"]
            if stem == "librocblas":
                inputs.append(output / sonames["libamdhip64"])
            options = "-shared", "-Wl,--no-undefined", f"-Wl,-soname,{soname}"
            run("g++", *options, *inputs, "-o", output / soname)


def _compile(source: Path, output: Path, include: Path) -> None:
    run(
        *("g++", "-std=c++17", "-O2", "-fPIC", "-D__HIP_PLATFORM_AMD__"),
        # The fibers switch stacks by hand, which a shadow stack would take for an attack.
        "-fcf-protection=none",
        *("-I", _SOURCES / "compiler/include/standin", "-idirafter", include),
        *("-c", source, "-o", output),
    )
