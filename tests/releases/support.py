"""A small library of our own, with as many releases as a test gives it."""

import json

import pytest

from tests import rig
from tests.codegen.support import Project, run, succeed

VERSIONED = "version: {macros: [DEMO_MAJOR, DEMO_MINOR], names_release: true}"


class Demo(Project):
    def __init__(self, folder):
        super().__init__(folder)
        self.models = folder / "demo.models"
        self.write_spec()

    def release(self, name, text):
        """Write a header into a folder of its own, and give that."""
        return self.write(f"{name}/demo.h", text).parent

    def adopt(self, *options):
        return run("adopt", "--spec", self.spec, "--out", self.package.parent, *options)

    def store(self, name, text, *options):
        options = ("--new", self.release(name, text), "--as", name, *options)
        return succeed("adopt", "--spec", self.spec, "--out", self.package.parent, *options)

    def diff(self, *options):
        return run("diff", "--spec", self.spec, *options)

    def compare(self, old, new, *options):
        return self.diff(
            "--old", self.release("old", old), "--new", self.release("new", new), *options
        )


def changes(outcome):
    assert outcome.status != 2, outcome.stderr
    return json.loads(outcome.stdout)["changes"]


def assert_refused(outcome, *causes):
    assert (outcome.status, outcome.stdout) == (2, "")
    for cause in causes:
        assert cause in outcome.stderr


def snapshot(folder):
    """All that lies under a folder, empty folders included."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def from_debian(fetch, *arguments):
    try:
        return fetch(*arguments)
    except rig.ReleaseGone as gone:
        pytest.skip(str(gone))


def real_miopen(release):
    return from_debian(rig.miopen, release)
