"""The checkout's own virtual environment."""

import importlib.util
import sys
from pathlib import Path

from . import cache
from .errors import RigError
from .tools import announce, run

CHECKOUT = Path(__file__).resolve().parents[2]
VENV = CHECKOUT / ".venv"
VENV_PYTHON = VENV / "bin/python"

_INSTALLED_STAMP = VENV / "rocbind-installed"


def running_in_venv() -> bool:
    return Path(sys.prefix).resolve() == VENV.resolve()


def prepare_venv() -> None:
    """Create .venv if need be, and install the project there when pyproject.toml has changed."""
    wanted = cache.digest(str(CHECKOUT), (CHECKOUT / "pyproject.toml").read_bytes())
    with cache.lock(f"venv/{cache.digest(str(VENV))}"):
        # pip is the last thing to be created, so an interrupted environment lacks it.
        if not (VENV_PYTHON.exists() and (VENV / "bin/pip").exists()):
            _create_venv()
        if not _INSTALLED_STAMP.exists() or _INSTALLED_STAMP.read_text() != wanted:
            announce("installing rocbind and its test tools into .venv")
            run(VENV_PYTHON, "-m", "pip", "install", "--quiet", "-e", ".[test]", cwd=CHECKOUT)
            _INSTALLED_STAMP.write_text(wanted)


def _create_venv() -> None:
    if importlib.util.find_spec("ensurepip") is None:
        raise RigError("this Python cannot create virtual environments: install python3-venv")
    announce("creating .venv")
    _INSTALLED_STAMP.unlink(missing_ok=True)
    run(sys.executable, "-m", "venv", VENV)
