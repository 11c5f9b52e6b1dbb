"""A million doubles, wrapped and through plain ctypes: `python -m benchmarks.buffers`."""

import ctypes
import importlib
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .ratios import interleaved, ratio

COUNT, CALLS, ROUNDS = 1_000_000, 10, 40

HEADER = "#include <stddef.h>\nint twice(const double* input, double* output, size_t count);\n"
CODE = "int twice(const double* x, double* y, size_t n) { while (n--) y[n] = 2 * x[n]; return 0; }"
SPEC = """
format: 2
library:
  name: doubling
  title: Doubling
  header: {include: doubling.h}
  load: {sonames: ["%s"]}
  status: {type: int, success: [0]}
functions:
  twice: {parameters: {input: {length: count}, output: {length: count, access: write}}}
"""


def _built(folder: Path) -> tuple[Any, Any]:
    library, spec = folder / "libdoubling.so", folder / "doubling.yaml"
    (folder / "doubling.h").write_text(HEADER)
    spec.write_text(SPEC % library)
    command = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-o", str(library), "-"]
    subprocess.run(command, input=HEADER + CODE, text=True, check=True)
    generator = Path(sys.executable).with_name("regenerate-bindings")
    subprocess.run([generator, "--spec", spec, "--out", folder], check=True, capture_output=True)
    sys.path.insert(0, str(folder))
    plain = ctypes.CDLL(library).twice
    plain.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t
    return importlib.import_module("doubling").twice, plain


def measure() -> dict[str, list[float]]:
    """Microseconds for a call. Each gets other arrays than the one before."""
    pairs = itertools.cycle([(np.full(COUNT + at, 1.5), np.empty(COUNT + at)) for at in range(3)])

    def timed(call: Callable[[Any, Any], object]) -> float:
        start = time.perf_counter()
        for x, y in itertools.islice(pairs, CALLS):
            y[-1] = 0
            call(x, y)
            assert y[-1] == 3
        return (time.perf_counter() - start) / CALLS * 1e6

    with tempfile.TemporaryDirectory() as folder:
        ours, plain = _built(Path(folder))
        calls = {
            "rocbind": ours,
            "ctypes": lambda x, y: plain(x.ctypes.data, y.ctypes.data, len(x)),
        }
        return interleaved({name: partial(timed, each) for name, each in calls.items()}, ROUNDS)


if __name__ == "__main__":
    mine, theirs = measure().values()
    print(f"a million doubles: {statistics.median(mine):.0f} µs; ratio {ratio(mine, theirs)}")
