"""Importing one class from each of MIOpen and cuBLASLt, against importing NumPy."""

import subprocess
import sys
from functools import partial

from .ratios import interleaved

STATEMENTS = {
    "rocbind": "from rocbind.miopen import TensorDescriptor\n"
    "from rocbind.cublaslt import MatrixLayout",
    "numpy": "import numpy",
}


def _milliseconds(statement: str) -> float:
    """CPU time inside a new interpreter, so its start does not count."""
    code = f"from time import thread_time as now\nstart = now()\n{statement}\nprint(now() - start)"
    return 1000 * float(subprocess.check_output([sys.executable, "-E", "-c", code]))


def measure(rounds: int = 41) -> dict[str, list[float]]:
    timers = {name: partial(_milliseconds, each) for name, each in STATEMENTS.items()}
    interleaved(timers, 1)  # writes the bytecode
    return interleaved(timers, rounds)
