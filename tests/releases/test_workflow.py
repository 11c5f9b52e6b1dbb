"""The scheduled workflow's own commands, on local repositories and wheels."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rocbind.codegen.generate import shipped_specs
from tests import rig
from tests.rig.cublaslt_wheels import nvrtc
from tests.support import CHECKOUT

from .support import from_debian, real_miopen
from .upstream import Upstream, write_wheel

HEADER = "projects/miopen/include/miopen/miopen.h"
JOB = yaml.safe_load((CHECKOUT / ".github/workflows/releases.yml").read_text())["jobs"]["diff"]


def run_step(name, folder, library, upstream, **variables):
    step = next(each for each in JOB["steps"] if each.get("id") == name)
    assert JOB["defaults"]["run"]["shell"] == "bash"
    homes = {"rocm-libraries": upstream, "MIOpen": upstream, "rocm-systems": f"{upstream}-systems"}
    environment = variables | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "LIBRARY": library,
        "RELEASE": "latest",
        "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_COUNT": str(len(homes)),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(upstream),
    }
    for at, (project, address) in enumerate(homes.items()):
        environment[f"GIT_CONFIG_KEY_{at}"] = f"url.{address}.insteadOf"
        environment[f"GIT_CONFIG_VALUE_{at}"] = f"https://github.com/ROCm/{project}.git"
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def compare(folder, library, upstream, **variables):
    (folder / "report.md").unlink(missing_ok=True)
    done = run_step("diff", folder, library, upstream, **variables)
    report = (folder / "report.md").read_text()
    assert (folder / "summary.md").read_text().endswith(report)
    return done.returncode, report, done.stderr


@pytest.fixture
def header():
    return (real_miopen(rig.MIOPEN_RELEASES[0]).include / "miopen/miopen.h").read_text()


@pytest.fixture
def upstream(tmp_path, header):
    upstream = Upstream(tmp_path / "upstream")
    upstream.release("rocm-7.2.4", {HEADER: header})
    return upstream


def test_it_watches_every_shipped_library():
    assert sorted(JOB["strategy"]["matrix"]["library"]) == sorted(shipped_specs())


@pytest.mark.parametrize(
    ("tag", "old", "new", "status", "reported"),
    [
        ("rocm-7.3.0", "#ifdef __cplusplus", "#define NEW 1\n#ifdef __cplusplus", 0, "macro-added"),
        ("therock-7.13", "_t miopenLRNForward(", "_t miopenLRNRun(", 3, "LRNDescriptor.forward"),
    ],
    ids=["compatible", "breaking"],
)
def test_it_reports_and_fails_on_a_break(
    tmp_path, upstream, header, tag, old, new, status, reported
):
    upstream.release(tag, {HEADER: header.replace(old, new, 1)})
    outcome, report, errors = compare(tmp_path, "miopen", upstream.url)
    assert outcome == status, errors
    assert report.splitlines()[0].endswith(f" to {tag}")
    assert reported in report


def test_it_fails_on_a_scheme_that_no_spec_knows(tmp_path, upstream, header):
    upstream.release("boulder-11.0", {HEADER: header})
    status, report, errors = compare(tmp_path, "miopen", upstream.url)
    assert (status, report) == (2, "")
    assert "boulder-11.0 looks like a more recent one" in errors
    assert run_step("adopt", tmp_path, "miopen", upstream.url).returncode == 0
    assert not (tmp_path / "adoption.patch").exists()


def test_it_fails_when_it_could_not_run(tmp_path):
    status, report, errors = compare(tmp_path, "miopen", (tmp_path / "gone").as_uri())
    assert (status, report) == (2, "")
    assert "git ls-remote failed" in errors


def texts_in(folder, under=""):
    """The headers of an install, but for those that a build writes."""
    files = (e for e in folder.rglob("*.h") if not re.search(r"[-_](export|version)\.h", e.name))
    return {f"{under}{e.relative_to(folder)}": e.read_text(errors="replace") for e in files}


def test_hipblaslt_and_hip_from_the_layout_of_their_sources(tmp_path):
    include = from_debian(rig.hipblaslt).include
    libraries, systems = Upstream(tmp_path / "up"), Upstream(tmp_path / "up-systems")
    own, common = (
        texts_in(include / name, f"projects/{name}/library/include/{name}/")
        for name in ("hipblaslt", "hipblas-common")
    )
    # Later releases have C++ there that needs the rest of ROCm.
    own["projects/hipblaslt/library/include/hipblaslt/hipblaslt-types.h"] = "#include <iostream>"
    libraries.release("therock-7.13", own | common)
    hip = texts_in(include / "hip", "projects/hip/include/hip/")
    moved = "hip/include/hip/amd_detail", "clr/hipamd/include/hip/amd_detail"
    systems.release("therock-7.13", {name.replace(*moved): text for name, text in hip.items()})
    for library in "hipblaslt", "hip", "hiprtc":
        status, report, errors = compare(tmp_path, library, libraries.url)
        assert (status, report.endswith("to therock-7.13\n\nNo change.\n")) == (0, True), errors


def test_nvidias_from_wheels_and_the_patch_that_adopts_one(tmp_path):
    """In a copy of the checkout, which PYTHONPATH puts before this one."""
    copy = Upstream(tmp_path / "copy")
    for name in "rocbind", "codegen", "templates", "specs", "generated":
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / name, copy.folder / name, symlinks=True, ignore=ignored)
    for name in "pyproject.toml", ".gitignore":
        shutil.copy(CHECKOUT / name, copy.folder)
    copy.git("add", ".")
    copy.git("commit", "--quiet", "--message", "before")
    text = (nvrtc() / "include/nvrtc.h").read_text()
    text = text.replace("NVRTC_SUCCESS = 0,", "NVRTC_SUCCESS = 0, NVRTC_ERROR_NEW = 99,")
    write_wheel(tmp_path / "index", "nvidia-cuda-nvrtc", "14.0.7", {"nvrtc.h": text})
    arguments, variables = (copy.folder, "nvrtc", tmp_path / "index"), {"PYTHONPATH": copy.folder}
    status, report, errors = compare(*arguments, **variables)
    assert (status, "| enumerator-added | NVRTC_ERROR_NEW |" in report) == (0, True), errors
    assert run_step("adopt", *arguments, **variables).returncode == 0
    copy.git("reset", "--quiet", "--hard")
    copy.git("apply", "adoption.patch")
    assert (copy.folder / "specs/nvrtc/models/14.0.json").is_file()
    assert "NVRTC_ERROR_NEW = 99" in (copy.folder / "generated/nvrtc/raw.py").read_text()
