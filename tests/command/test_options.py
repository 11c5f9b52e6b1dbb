"""The options of `regenerate-bindings`, and what it prints."""

import codecs
import os
import shutil

import pytest

from tests import rig
from tests.codegen.support import files_in, run, succeed
from tests.releases.support import assert_refused, real_miopen, snapshot
from tests.support import CHECKOUT

from .support import run_process

SHIPPED = sorted(each.parent.name for each in CHECKOUT.glob("specs/*/library.yaml"))


def rows(stdout):
    return [line.split() for line in stdout.splitlines()[1:]]


def assert_committed(folder, libraries):
    assert sorted(each.name for each in folder.iterdir()) == libraries
    for name in libraries:
        assert files_in(folder / name) == files_in(CHECKOUT / "generated" / name), name


def test_it_says_what_it_read_and_ends_with_the_table(project):
    assert project.generate() == (
        0,
        "library  release     wrapped  raw only  skipped  files changed\n"
        "demo     unreleased  1        2         0        2\n",
        f"demo: read {project.header}\n",
    )


def test_check_names_what_would_change_and_writes_nothing(project):
    (project.package / "_core_enums.py").unlink()
    before = snapshot(project.folder)
    outcome = project.generate("--check")
    assert outcome.status == 1
    assert outcome.stdout.splitlines()[:3] == [
        "demo/_core_enums.py would be added",
        "demo/coverage.md would be changed",
        "demo/raw.py would be changed",
    ]
    assert snapshot(project.folder) == before
    assert project.generate().status == project.generate("--check").status == 0


def test_only_what_the_command_wrote_is_removed(project):
    names = ".git/HEAD", "notes.md", "_mine.py", "copy/raw.py"
    mine = [project.write(project.package / name, "mine") for name in names]
    mine.append(shutil.copy(project.package / "_core_enums.py", project.package / "_saved.py"))
    before = [each.read_bytes() for each in mine]
    project.write_spec("functions: {stop: }")
    assert "demo/_core_enums.py would be removed" in project.generate("--check").stdout
    assert project.generate().status == project.generate("--check").status == 0
    assert not (project.package / "_core_enums.py").exists()
    assert [each.read_bytes() for each in mine] == before


def test_a_generated_file_that_was_damaged_is_written_again(project):
    project.generate()
    before = files_in(project.package)
    for name in "raw.py", "_core.py", "interface.json":
        (project.package / name).write_text("damaged")
    assert project.generate().status == 0
    assert files_in(project.package) == before


def test_check_makes_no_folder(project):
    assert run("--spec", project.spec, "--out", "new/out", "--check").status == 1
    assert not (project.folder / "new").exists()


def test_a_package_that_is_up_to_date_is_not_touched(project):
    project.generate()
    (project.package / "__pycache__").mkdir()
    (project.package / "__pycache__/raw.pyc").write_bytes(b"compiled")
    before = (project.package / "raw.py").stat()
    assert rows(project.generate().stdout)[0][-1] == "0"
    after = (project.package / "raw.py").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_out_writes_the_package_and_nothing_elsewhere(project):
    project.write("new/neighbour/file.py", "")
    before = snapshot(project.folder)
    succeed("--spec", "demo.yaml", "--out", "new")
    after, package = snapshot(project.folder), project.folder / "new/demo"
    assert {path: after[path] for path in after if not path.is_relative_to(package)} == before
    assert package.stat().st_mode == (project.folder / "new/neighbour").stat().st_mode


def test_a_linked_package_is_written_through_its_link(project):
    real = project.package.rename(project.folder / "real")
    project.package.symlink_to(real)
    project.generate()
    assert project.package.is_symlink()
    assert "pause" in (real / "raw.py").read_text()


def test_a_spec_may_be_a_folder_or_its_library_file(project):
    project.generate()
    project.spec.rename("library.yaml")
    for spec in ".", "library.yaml", project.folder:
        assert run("--spec", spec, "--out", "out", "--check").status == 0


def test_a_bom_and_crlf_give_the_same_package(project):
    project.generate()
    for file in project.spec, project.header:
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert project.generate("--check").status == 0


def test_with_no_option_the_stored_models_give_the_committed_packages(tmp_path):
    outcome = run_process("--check", cwd=tmp_path, env={"LC_ALL": "C", "PYTHONHASHSEED": "1"})
    assert outcome.status == 0, outcome.stdout
    assert [(row[0], row[-1]) for row in rows(outcome.stdout)] == [(e, "0") for e in SHIPPED]
    assert outcome.stderr.splitlines() == [f"{each}: read the stored models" for each in SHIPPED]
    assert not any(tmp_path.iterdir())


def test_real_headers_give_the_committed_packages_from_any_folder(tmp_path):
    rocm, cuda = real_miopen("7.2.4").include, rig.cublaslt().include
    outcome = run_process(
        *("--lib", "miopen", "--lib", "cublaslt", "--out", "some where"),
        *("--headers", os.path.relpath(rocm, tmp_path), "--headers", cuda),
        cwd=tmp_path,
        env={"PYTHONHASHSEED": "2"},
    )
    assert [row[:2] for row in rows(outcome.stdout)] == [
        ["miopen", "7.2.4"],
        ["cublaslt", "13.11.0"],
    ], outcome.stderr
    assert_committed(tmp_path / "some where", ["cublaslt", "miopen"])


def test_the_headers_of_an_older_release_choose_the_libraries_and_give_the_same_bytes(tmp_path):
    stdout = succeed("--headers", real_miopen("6.4.3").root, "--out", tmp_path)
    expected = [["hip", "6.4"], ["hiprtc", "6.4"], ["miopen", "6.4.3"]]
    assert [row[:2] for row in rows(stdout)] == expected
    assert_committed(tmp_path, ["hip", "hiprtc", "miopen"])


def test_installed_looks_where_the_vendor_installs(tmp_path, monkeypatch):
    root = real_miopen("7.2.4").root / "usr"
    monkeypatch.setenv("ROCM_PATH", str(root))
    outcome = run("--lib", "hip", "--headers", "installed", "--check")
    assert (outcome.status, outcome.stderr) == (
        0,
        f"hip: read {root}/include/hip/hip_runtime_api.h\n",
    )


@pytest.mark.parametrize("command", [[], ["diff"], ["adopt"], ["draft"]])
def test_the_manual_names_every_option(command):
    help_text = succeed(*command, "--help")
    manual = "".join(each.read_text() for each in CHECKOUT.glob("docs/*.md"))
    options = [line.split()[0] for line in help_text.splitlines() if line.startswith("  --")]
    assert options
    assert [each for each in options if each not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--lib", "miopne"], "unknown library 'miopne'; did you mean 'miopen'?"),
        (["--chekc"], "--check"),
        (["--lib"], "requires an argument"),
        (["regenerate"], "No such command"),
        (["--lib", "miopen", "diff", "--new", "7.2.4"], "options go after 'diff'"),
        (["diff", "--new", "7.2.4"], "either --lib or --spec"),
        (["diff", "--lib", "miopen", "--new", "7.2.4", "--format", "html"], "'html' is not one"),
    ],
)
def test_a_mistake_in_the_command_line(arguments, cause):
    assert_refused(run(*arguments), cause)


def test_two_specs_cannot_write_one_package(tmp_path):
    shutil.copytree(CHECKOUT / "specs/hip", tmp_path / "mine")
    outcome = run("--lib", "hip", "--spec", tmp_path / "mine", "--out", tmp_path / "out")
    assert_refused(outcome, "two specs have the name hip")
    assert not (tmp_path / "out").exists()
