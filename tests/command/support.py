"""The installed command, as a process of its own."""

import subprocess
import sys
from pathlib import Path

from tests.codegen.support import Outcome

COMMAND = Path(sys.executable).with_name("regenerate-bindings")


def run_process(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    done = subprocess.run([COMMAND, *arguments], timeout=300, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)
