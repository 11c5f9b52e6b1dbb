"""Files that other threads and processes may be reading or writing too."""

import os
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """The file has its old content or its new, whatever happens."""
    draft = path.with_name(f".{path.name}.{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
