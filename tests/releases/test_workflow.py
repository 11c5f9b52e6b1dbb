"""The scheduled workflow's own command line, with upstream replaced by a local repository."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import rig
from tests.support import CHECKOUT

from .support import real_miopen
from .upstream import Upstream

HEADER = "projects/miopen/include/miopen/miopen.h"


def read_yaml(name):
    return yaml.safe_load((CHECKOUT / name).read_text())


def run_step(folder, upstream):
    steps = read_yaml(".github/workflows/releases.yml")["jobs"]["diff"]["steps"]
    step = next(each for each in steps if each.get("id") == "diff")
    assert step["shell"] == "bash"
    addresses = read_yaml("specs/miopen/library.yaml")["library"]["upstream"]["repositories"]
    environment = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RELEASE": "latest",
        "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_COUNT": str(len(addresses)),
    }
    for at, address in enumerate(addresses):
        environment[f"GIT_CONFIG_KEY_{at}"] = f"url.{upstream}.insteadOf"
        environment[f"GIT_CONFIG_VALUE_{at}"] = address
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    report = (folder / "report.md").read_text()
    assert (folder / "summary.md").read_text() == report
    return done.returncode, report, done.stderr


@pytest.mark.parametrize(
    ("old", "new", "status", "reported"),
    [
        ("#ifdef __cplusplus", "#define MIOPEN_NEW 1\n#ifdef __cplusplus", 0, "| macro-added |"),
        ("_t miopenLRNForward(", "_t miopenLRNRun(", 3, "| miopen.LRNDescriptor.forward"),
    ],
    ids=["compatible", "breaking"],
)
def test_it_publishes_the_report_and_fails_only_on_a_break(tmp_path, old, new, status, reported):
    header = (real_miopen(rig.MIOPEN_RELEASES[0]).include / "miopen/miopen.h").read_text()
    upstream = Upstream(tmp_path / "upstream")
    upstream.release("rocm-99.0.0", {HEADER: header.replace(old, new, 1)})
    outcome, report, errors = run_step(tmp_path, upstream.url)
    assert outcome == status, errors
    assert report.splitlines()[0].endswith(" to rocm-99.0.0")
    assert reported in report


def test_it_fails_when_it_could_not_run(tmp_path):
    status, report, errors = run_step(tmp_path, (tmp_path / "gone").as_uri())
    assert (status, report) == (2, "")
    assert "git ls-remote failed" in errors
