"""Reads the Python files beside a spec. They are parsed and copied, and never run."""

import ast
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from ..problems import Place, error
from .document import MAX_BYTES


@dataclass(frozen=True)
class RuleFile:
    path: Path
    text: str
    tree: ast.Module

    @property
    def module(self) -> str:
        """Its name in the package."""
        return f"_{self.path.stem}"

    def place(self, node: ast.stmt | ast.arg) -> Place:
        return Place(str(self.path), node.lineno)


def beside(folder: Path) -> tuple[RuleFile, ...]:
    """`rules.py`, and any `TOPIC_rules.py`."""
    files = sorted({*folder.glob("rules.py"), *folder.glob("*_rules.py")})
    return tuple(_read(each) for each in files if each.stem.isidentifier())


def _read(path: Path) -> RuleFile:
    if path.stat().st_size > MAX_BYTES:
        raise error(path, f"a file of rules may have at most {MAX_BYTES >> 20} MiB")
    try:
        text = decode_source(path.read_bytes())
        return RuleFile(path, text, ast.parse(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as failure:
        place = Place(str(path), getattr(failure, "lineno", None) or 1)
        raise error(place, f"not Python: {getattr(failure, 'msg', failure)}") from None
