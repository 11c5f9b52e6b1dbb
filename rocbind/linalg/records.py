"""The results of tuning, by problem, device and library version, and the file that saves them."""

import hashlib
import json
import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Error
from .backend import VENDORS, Descriptors
from .operands import Signature

FORMAT = 1
MAX_FILE_BYTES = 64 << 20


class _Key(NamedTuple):
    library: str
    version: str
    device: str
    problem: str


# An algorithm is known by a digest, and looked for among the heuristic's. So nothing that a file
# holds ever reaches the library.
_winners: dict[_Key, str] = {}


def _key(descriptors: Descriptors | Signature) -> _Key:
    return _Key(**descriptors.backend.identity, problem=json.dumps(descriptors.problem))


def _digest(candidate: Any) -> str:
    return hashlib.sha256(candidate.algo._bytes_()).hexdigest()[:32]


def add(signature: Signature, winner: Any) -> None:
    _winners[_key(signature)] = _digest(winner)


def find(descriptors: Descriptors, count: int) -> Any:
    """The candidate that tuning has chosen for this problem, if there is one."""
    digest = _winners.get(_key(descriptors)) if _winners else None
    if digest is None:
        return None
    found = next((each for each in descriptors.candidates(count) if _digest(each) == digest), None)
    if found is None:
        del _winners[_key(descriptors)]
        message = f"ignoring the tuned algorithm for {descriptors.problem}: it is no longer offered"
        warnings.warn(message, stacklevel=4)
    return found


def save_tuning(path: str | os.PathLike[str]) -> None:
    """Write all results that this process has tuned or loaded. The file is replaced at once."""
    results = [{**key._asdict(), "algorithm": digest} for key, digest in sorted(_winners.items())]
    draft = Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
    draft.write_text(json.dumps({"format": FORMAT, "results": results}, indent=1) + "\n")
    draft.replace(path)


def load(path: str | os.PathLike[str]) -> int:
    try:
        winners = _read(Path(path))
    except (ValueError, TypeError, KeyError, RecursionError) as failure:
        cause = f"it lacks {failure}" if isinstance(failure, KeyError) else failure
        warnings.warn(f"ignoring {path}, which is no tuning file: {cause}", stacklevel=3)
        return 0
    for library, version in sorted({key[:2] for key in winners}):
        if version != _loaded_version(library):
            winners = {key: each for key, each in winners.items() if key[:2] != (library, version)}
            message = f"ignoring the results in {path} for {library} {version}, which is not loaded"
            warnings.warn(message, stacklevel=3)
    _winners.update(winners)
    return len(winners)


def _read(path: Path) -> dict[_Key, str]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it has more than {MAX_FILE_BYTES >> 20} MiB")
    data = json.loads(path.read_bytes())
    if data["format"] != FORMAT:
        raise ValueError(f"it has format {data['format']}, and this rocbind reads {FORMAT}")
    return {
        _Key(*(str(each[field]) for field in _Key._fields)): str(each["algorithm"])
        for each in data["results"]
    }


def _loaded_version(title: str) -> str | None:
    for library in (api.Handle._library_ for _, api in VENDORS.values()):
        if library.title == title:
            with suppress(Error):
                return ".".join(map(str, library.version))
    return None
