"""The claims, kept beside a spec, of how far each wrapped function has been proven."""

from pathlib import Path
from typing import NamedTuple

from ..problems import Problems, unknown
from . import document

FILE = "proof.json"
NOT_RUN = "not run"
LEVELS = ("reference", "ran", "reference on a GPU", "ran on a GPU", NOT_RUN)


class Proof(NamedTuple):
    level: str
    reason: str = ""


def load_proofs(folder: Path, problems: Problems) -> dict[str, Proof] | None:
    """By C function, from `"level"` or `"not run: reason"`. None if the spec makes no claims."""
    if not (folder / FILE).is_file():
        return None
    data, at = document.read(folder / FILE, problems)
    if not isinstance(data, dict):
        raise at.error("this file must map C functions to their proofs")
    proofs = {}
    for name, claim in data.items():
        level, _, reason = str(claim).partition(": ")
        if level not in LEVELS:
            problems.add((at / name).place, unknown("proof", level, LEVELS))
        proofs[name] = Proof(level, reason)
    return proofs
