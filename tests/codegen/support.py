"""Runs the generator, and builds the small C libraries that its tests call."""

import importlib.util
import io
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from rocbind.codegen import cli


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


def run(*arguments):
    """`regenerate-bindings`, in this process."""
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        status = cli.run([str(each) for each in arguments])
    assert "internal error" not in stderr.getvalue(), stderr.getvalue()
    return Outcome(status, stdout.getvalue(), stderr.getvalue())


def succeed(*arguments):
    outcome = run(*arguments)
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def import_package(folder):
    """Import a generated package afresh, even if an earlier test had one of its name."""
    name = folder.name
    for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
        del sys.modules[loaded]
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    for each in package.__all__:
        getattr(package, each)
    return package


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


class Project:
    """A user's folder, with demo.h, demo.yaml and perhaps a library."""

    def __init__(self, folder):
        self.folder = folder
        self.header, self.spec = folder / "demo.h", folder / "demo.yaml"
        self.library, self.package = folder / "libdemo.so", folder / "out/demo"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def compile(self, code, compiler="gcc", *flags):
        source = self.write("demo.c", f'#include "demo.h"\n{textwrap.dedent(code)}')
        command = [compiler, "-shared", "-fPIC", "-w", "-I", self.folder, "-o", self.library]
        subprocess.run([*command, *flags, source], check=True)

    def write_spec(self, rest="", library="", header=""):
        """A spec of seven lines, and then `rest`."""
        self.write(
            "demo.yaml",
            "format: 2\n"
            "library:\n"
            "  name: demo\n"
            "  title: Demo\n"
            f"  header: {{include: demo.h, {header}}}\n"
            f"  load: {{sonames: ['{self.library}']}}\n"
            f"  {library}\n" + textwrap.dedent(rest).lstrip("\n"),
        )

    def draft(self, *options):
        options = ("--name", "demo", "--library", self.library, *options)
        self.spec.write_text(succeed("draft", self.header, *options))
        return self.spec.read_text()

    def generate(self, *options):
        return run("--spec", self.spec, "--out", self.package.parent, *options)

    def bind(self, *options):
        outcome = self.generate(*options)
        assert outcome.status == 0, outcome.stderr
        return import_package(self.package)

    def refusal(self):
        """The lines of the error, with paths as seen from the project's folder."""
        outcome = self.generate()
        assert (outcome.status, outcome.stdout) == (2, "")
        assert not self.package.exists()
        return outcome.stderr.replace(f"{self.folder}/", "").splitlines()

    def skipped(self):
        """The reason that the report gives for each declaration that is left out."""
        report = (self.package / "coverage.md").read_text().replace("\\", "")
        functions, others = report.split("## Functions, skipped")[1].split("## Other")
        rows = [line.split("|")[1:3] for line in functions.splitlines() if line[:2] == "| "][1:]
        rows += [line.split("|")[2:4] for line in others.splitlines() if line[:2] == "| "][1:]
        return {name.strip(): reason.strip() for name, reason in rows}
