"""Checked bindings for GPU libraries: `from rocbind import cublaslt, miopen`."""

from typing import TYPE_CHECKING

# No generated package is imported here, so broken output cannot block regeneration.
from .errors import (
    Error,
    GradientError,
    LibraryNotFoundError,
    StateError,
    StatusError,
    UnsupportedError,
)

if TYPE_CHECKING:
    from .runtime.launch.prepared import Prepared, prepare
else:

    def __getattr__(name):
        if name not in ("Prepared", "prepare"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .runtime.launch import prepared

        return getattr(prepared, name)


__all__ = [
    "Error",
    "GradientError",
    "LibraryNotFoundError",
    "Prepared",
    "StateError",
    "StatusError",
    "UnsupportedError",
    "prepare",
]
