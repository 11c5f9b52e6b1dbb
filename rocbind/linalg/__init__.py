"""Matrix multiplication on PyTorch, CuPy, JAX and our own arrays, by cuBLASLt or hipBLASLt."""

from .backend import NoAlgorithmError
from .oneshot import clear_cache, linear, load_tuning, matmul
from .plan import Matmul
from .records import save_tuning

__all__ = [
    "Matmul",
    "NoAlgorithmError",
    "clear_cache",
    "linear",
    "load_tuning",
    "matmul",
    "save_tuning",
]
