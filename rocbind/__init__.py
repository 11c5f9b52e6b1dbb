"""Checked bindings for GPU libraries: `from rocbind import cublaslt, miopen`."""

# No generated package is imported here, so broken output cannot block regeneration.
from .errors import Error, LibraryNotFoundError, StateError, StatusError, UnsupportedError

__all__ = ["Error", "LibraryNotFoundError", "StateError", "StatusError", "UnsupportedError"]
