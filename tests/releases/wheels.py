"""The headers of wheels whose libraries no test loads."""

import sys
import tempfile
import zipfile
from pathlib import Path

from tests.rig import cache
from tests.rig.tools import announce, run


def cublas_headers(version):
    project = "nvidia-cublas-cu12" if version.startswith("12.") else "nvidia-cublas"
    return wheel_headers(project, version, "cublaslt")


def wheel_headers(project, version, kind="foreign"):
    """An include folder without CUDA's own headers. The wheel is downloaded once, and not kept."""
    return cache.entry(f"{kind}/headers-{version}", lambda into: _fetch(project, version, into))


def _fetch(project, version, folder):
    announce(f"downloading the headers of {project} {version}")
    with tempfile.TemporaryDirectory(dir=folder) as downloads:
        run(
            *(sys.executable, "-m", "pip", "download", "--quiet", "--dest", downloads),
            *("--no-deps", "--only-binary=:all:", "--no-cache-dir", f"{project}=={version}"),
        )
        with zipfile.ZipFile(next(Path(downloads).glob("*.whl"))) as wheel:
            for name in wheel.namelist():
                if name.endswith(".h"):
                    (folder / Path(name).name).write_bytes(wheel.read(name))
