"""Running other programs, with failures that explain themselves."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .errors import RigError


def announce(step: str) -> None:
    """Say what is taking time. Standard output is left to the commands' own results."""
    print(f"rig: {step}", file=sys.stderr, flush=True)


def require(*programs: str) -> None:
    missing = [program for program in programs if shutil.which(program) is None]
    if missing:
        raise RigError(
            f"not found on PATH: {', '.join(missing)}. "
            "The rig needs x86-64 Debian with apt, g++, python3 and python3-venv."
        )


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Run a command to its end and return its standard output."""
    words = [str(word) for word in command]
    require(words[0])
    result = subprocess.run(
        words, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if result.returncode != 0:
        output = (result.stdout + result.stderr).strip()
        raise RigError(f"`{shlex.join(words)}` ended with status {result.returncode}:\n{output}")
    return result.stdout
