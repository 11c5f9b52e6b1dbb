"""`tests/emulator`: hipBLASLt with its kernels, and tinygrad, whose emulator runs them."""

import os
import shlex
import subprocess
from pathlib import Path

from . import cache
from .checkout import CHECKOUT
from .clang import clang
from .errors import RigError
from .hipblaslt_packages import hipblaslt
from .tools import announce, require, run

REPOSITORY = "https://github.com/tinygrad/tinygrad.git"
COMMIT = "a9069c177a9da9cca18593edf55acd2e6073cca6"  # its emulator has no stable interface
TESTS = CHECKOUT / "tests/emulated"


def emulate(arguments: list[str]) -> int:
    source = os.environ.get("ROCBIND_TINYGRAD", REPOSITORY)
    if arguments[:1] == ["--tinygrad"]:
        if len(arguments) < 2:
            raise RigError("--tinygrad takes the folder of a checkout")
        source, arguments = os.path.abspath(arguments[1]), arguments[2:]
    tinygrad = cache.entry(f"tinygrad/{COMMIT}", lambda into: _clone(source, into))
    environment = os.environ | {
        "PYTHONPATH": str(tinygrad),
        "PATH": f"{_clang_folder()}:{os.environ['PATH']}",
        "DEV": "CPU",
        "CACHEDB": str(cache.root() / "tinygrad/instructions.db"),
        "ROCBIND_TEST_EMULATOR": "1",
    }
    chosen = [] if any(os.path.exists(e.partition("::")[0]) for e in arguments) else [TESTS]
    command = [hipblaslt(with_kernels=True).python, "-m", "pytest", *chosen, *arguments]
    return subprocess.run(command, env=environment).returncode


def _clone(source: str, folder: Path) -> None:
    require("git")
    announce(f"taking tinygrad {COMMIT[:7]} from {source}")
    run("git", "init", "--quiet", folder)
    run("git", "-C", folder, "fetch", "--quiet", "--depth=1", "--", source, COMMIT)
    run("git", "-C", folder, "checkout", "--quiet", "FETCH_HEAD")


def _clang_folder() -> Path:
    """tinygrad compiles each kind of instruction, with the `clang` that it finds by name."""
    found = clang()
    libraries, program = shlex.quote(found.library_path), shlex.quote(str(found.program))
    script = f'#!/bin/sh\nLD_LIBRARY_PATH={libraries} exec {program} "$@"\n'

    def write(folder: Path) -> None:
        (folder / "clang").write_text(script)
        (folder / "clang").chmod(0o755)

    return cache.entry(f"launchers/clang-{cache.digest(script)}", write)
