"""A spec of the user's own, anywhere on disk, gives a package that stands by itself."""

import json
import subprocess
import sys

import pytest

from tests.support import run_python

from .support import files_in, run, succeed

SPEC = """
    enums:
      Mode: {type: demo_mode, prefix: DEMO_}
    functions:
      demo_scale: {name: scale}
    """


@pytest.fixture
def project(project):
    project.write(
        "demo.h",
        """
        typedef enum { DEMO_TWICE = 2, DEMO_THRICE } demo_mode;
        int demo_scale(int value, demo_mode mode);
        """,
    )
    project.compile("int demo_scale(int value, demo_mode mode) { return value * mode; }")
    project.write_spec(SPEC)
    project.bind()
    return project


def test_the_package_imports_by_its_name_and_needs_only_the_runtime(project):
    code = """
        import sys, demo
        print(demo.scale(7, demo.Mode.THRICE))
        heavy = {"clang", "click", "jinja2", "numpy", "pydantic", "yaml", "rocbind.codegen"}
        print(heavy & set(sys.modules))
        """
    project.header.unlink()
    project.spec.unlink()
    assert run_python(code, PYTHONPATH=str(project.package.parent)).stdout == "21\nset()\n"


def test_its_variable_names_the_library(project):
    moved = project.library.rename(project.folder / "moved.so")
    code, path = "import demo; print(demo.scale(1, 2))", str(project.package.parent)
    assert "set ROCBIND_DEMO_LIBRARY" in run_python(code, PYTHONPATH=path).stderr
    assert run_python(code, PYTHONPATH=path, ROCBIND_DEMO_LIBRARY=str(moved)).stdout == "2\n"


def test_only_the_package_is_written(project):
    assert {each.name for each in project.folder.iterdir()} == {
        *("demo.h", "demo.c", "demo.yaml", "libdemo.so", "out")
    }
    assert list(project.package.parent.iterdir()) == [project.package]
    assert str(project.header).encode() not in b"".join(files_in(project.package).values())


def test_a_release_is_stored_beside_the_spec_and_compared_with_the_next(project):
    spec, out = ("--spec", project.spec), ("--out", project.package.parent)
    succeed("adopt", *spec, "--new", project.header, "--as", "1.10", *out)
    assert (project.folder / "demo.models/1.10.json").exists()
    project.header.write_text(project.header.read_text().replace("int value", "long value"))
    assert project.generate("--check").status == 0  # the stored model serves
    outcome = run("diff", *spec, "--new", project.header, "--format", "json")
    [change] = json.loads(outcome.stdout)["changes"]
    assert (outcome.status, change["name"], change["severity"]) == (3, "demo_scale", "breaking")


def test_the_package_passes_the_linter(project):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", project.package]
    result = subprocess.run([*command, "--select", "E4,E7,F,B"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
