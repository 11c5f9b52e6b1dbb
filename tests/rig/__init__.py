"""The real libraries that the tests run on, fetched into a cache folder. See docs/testing.md.

Only the standard library is used here, because the rig also creates the virtual environment.
"""

from .cublaslt_wheels import CUBLASLT_VERSION, CUBLASLT_VERSIONS, CublasLt, cublaslt
from .errors import ReleaseGone, RigError
from .hipblaslt_packages import HIPBLASLT_RELEASES, HipblasLt, hipblaslt
from .miopen_packages import MIOPEN_RELEASES, MIOpen, miopen

__all__ = [
    "CUBLASLT_VERSION",
    "CUBLASLT_VERSIONS",
    "HIPBLASLT_RELEASES",
    "MIOPEN_RELEASES",
    "CublasLt",
    "HipblasLt",
    "MIOpen",
    "ReleaseGone",
    "RigError",
    "cublaslt",
    "hipblaslt",
    "miopen",
]
