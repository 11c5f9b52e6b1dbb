"""Whatever stops the command gives exit 2 and the cause, and leaves the old output whole."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from rocbind.codegen import cli, regenerate
from tests.codegen.support import files_in, run
from tests.releases.support import assert_refused, snapshot

from .support import run_process


def refusal(project, *options):
    before = snapshot(project.folder)
    outcome = run("--spec", "demo.yaml", "--out", "out", *options)
    assert_refused(outcome)
    assert snapshot(project.folder) == before
    return outcome.stderr.replace(f"{project.folder}/", "").splitlines()


def test_every_error_in_a_header_has_its_line(project):
    project.write("demo.h", "int run(missing_t a);\n\nint stop(void)\n")
    assert [line.split(": ")[0] for line in refusal(project)] == ["demo.h:1", "demo.h:3"]


def test_every_error_in_a_spec_has_its_line(project):
    project.write_spec("functions:\n  rnu:\n  stop: {sumary: x}\n  run: {out: [setps]}\n")
    assert refusal(project) == [
        "demo.yaml:9: unknown function 'rnu'; did you mean 'run'?",
        "demo.yaml:10: unknown key 'sumary'; did you mean 'summary'?",
        "demo.yaml:11: unknown parameter 'setps'; did you mean 'steps'?",
    ]


@pytest.mark.parametrize(
    ("file", "content", "start"),
    [
        ("demo.h", b'#include "absent.h"\n', "demo.h:1: 'absent.h' file not found"),
        ("demo.h", b"#error too old\n", "demo.h:1: too old"),
        ("demo.h", b"\x7fELF\x02\x01\x01\0\0\xff\xfe", "demo.h:1: "),
        ("demo.h", "int run(void);".encode("utf-16"), "demo.h"),
        ("demo.h", b"", "demo.yaml:"),
        ("demo.yaml", b"", "demo.yaml"),
        ("demo.yaml", b"format: 1\nlibrary: [\n", "demo.yaml:"),
        ("demo.yaml", b"format: 2\n", "demo.yaml:1: this spec has format 2"),
        ("demo.yaml", b"title: caf\xe9\n", "demo.yaml"),
    ],
)
def test_a_broken_file(project, file, content, start):
    (project.folder / file).write_bytes(content)
    assert refusal(project)[0].startswith(start)


def test_a_missing_header(project):
    project.header.unlink()
    assert refusal(project) == ["demo.yaml:5: no demo.h in ., installed"]
    assert refusal(project, "--headers", "out") == ["demo.yaml:5: no demo.h in out"]
    assert refusal(project, "--headers", "absent") == ["absent: no such file or folder"]


def test_a_missing_spec(project):
    assert refusal(project, "--spec", "absent.yaml") == ["absent.yaml: no such spec"]
    assert refusal(project, "--spec", "out") == ["out/library.yaml: no such spec"]


def test_headers_of_no_shipped_library(project):
    assert_refused(run("--headers", "out", "--check"), "no header of any shipped library")


def test_one_bad_spec_keeps_the_other_packages_from_being_written(project):
    project.write_spec("functions: {rnu: }")
    assert len(refusal(project, "--lib", "hip")) == 1


def test_what_the_command_did_not_make_is_not_replaced(project):
    project.write("sources/demo/main.py", "print('mine')\n")
    assert "holds other files than bindings" in refusal(project, "--out", "sources")[-1]
    project.write("files/demo", "mine")
    assert "this is a file" in refusal(project, "--out", "files")[-1]


def test_a_folder_that_cannot_be_made(project):
    assert "cannot write here" in refusal(project, "--out", "demo.h/out")[-1]


def test_a_write_that_fails_half_way(project):
    before = snapshot(project.folder)
    outcome = run_process(
        *("--spec", "demo.yaml", "--out", "out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert_refused(outcome, "cannot write here: File too large")
    assert snapshot(project.folder) == before


def test_a_report_that_nobody_reads_is_not_taken_for_a_change(project):
    reader, writer = os.pipe()
    os.close(reader)
    outcome = run_process("--spec", "demo.yaml", "--out", "out", "--check", stdout=writer)
    os.close(writer)
    assert outcome.status == 2
    assert "Traceback" not in outcome.stderr


def test_an_internal_failure(project, monkeypatch, capsys):
    monkeypatch.setattr(regenerate, "render", lambda plan: {}["a fake fault"])
    assert cli.run(["--spec", "demo.yaml", "--out", "out"]) == 2
    assert capsys.readouterr() == (
        "",
        "internal error, please report it: KeyError('a fake fault')\n",
    )


# The real command, which signals itself just before the nth call of one method of Path.
INTERRUPTED = """
import itertools, os, pathlib, sys
from rocbind.codegen import cli

method, nth, number = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
original, calls = getattr(pathlib.Path, method), itertools.count(1)

def signalling(*arguments, **options):
    if next(calls) == nth:
        os.kill(os.getpid(), number)
    return original(*arguments, **options)

setattr(pathlib.Path, method, signalling)
sys.argv[1:] = "--spec", "demo.yaml", "--out", "out"
cli.main()
"""


def interrupt(method, nth, number):
    command = [sys.executable, "-c", INTERRUPTED, method, str(nth), str(int(number))]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_an_interrupt_while_writing_leaves_the_old_package(project, number):
    before = snapshot(project.folder)
    child = interrupt("write_bytes", 3, number)
    assert (child.returncode, child.stderr.splitlines()[-1]) == (2, "interrupted")
    assert snapshot(project.folder) == before


def test_an_interrupt_between_the_two_renames_waits_until_the_new_package_is_whole(project):
    assert interrupt("rename", 2, signal.SIGINT).returncode == 2
    assert [each.name for each in project.package.parent.iterdir()] == ["demo"]
    assert project.generate("--check").status == 0


def test_a_kill_while_writing_leaves_the_old_package(project):
    before = files_in(project.package)
    assert interrupt("write_bytes", 3, signal.SIGKILL).returncode == -signal.SIGKILL
    assert files_in(project.package) == before
    assert project.generate().status == project.generate("--check").status == 0
