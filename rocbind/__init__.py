"""Checked bindings for GPU libraries: `from rocbind import cublaslt, miopen`."""

from typing import TYPE_CHECKING

# No generated package is imported here, so broken output cannot block regeneration.
from .errors import Error, LibraryNotFoundError, StateError, StatusError, UnsupportedError
from .runtime.packages import lazy_exports

if TYPE_CHECKING:
    from .runtime.prepared import Prepared, prepare
else:
    __getattr__, _ = lazy_exports(__name__, {"runtime.prepared": ["Prepared", "prepare"]})

__all__ = [
    "Error",
    "LibraryNotFoundError",
    "Prepared",
    "StateError",
    "StatusError",
    "UnsupportedError",
    "prepare",
]
