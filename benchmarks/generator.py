"""The time and memory of regenerating from headers. Needs ctypesgen, GCC and the test rig.

Run it from the top of the checkout: `python -m benchmarks.generator`.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tests import rig

from . import multiplied
from .ratios import Ratio, ratio

COPIES = 10

# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss * 1024 / 1e6])
"""


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float


class Results(NamedTuple):
    costs: dict[str, Cost]  # medians, by what was run
    against_ctypesgen: Ratio  # of CPU time
    tenfold_time: Ratio
    tenfold_memory: Ratio


def _cost(command: Sequence[object], scratch: Path) -> Cost:
    """Both tools run from bytecode, as they do once pip has installed them."""
    environment = os.environ | {
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    metered = [sys.executable, "-S", "-c", _METER, *map(str, command)]
    result = subprocess.run(metered, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr)
    return Cost(*json.loads(result.stdout))


def _ratio(over: list[Cost], under: list[Cost], field: str) -> Ratio:
    return ratio(*([getattr(each, field) for each in costs] for costs in (over, under)))


def _functions(file: Path) -> set[str]:
    return set(re.findall(r"^ *(miopen\w+) = _lib", file.read_text(), re.MULTILINE))


def measure(rounds: int = 7) -> Results:
    """Each round runs every command once, in a new process and into a new folder."""
    miopen, cublaslt = rig.miopen(rig.MIOPEN_RELEASES[0]).include, rig.cublaslt().include
    header, tools = miopen / "miopen/miopen.h", Path(sys.executable).parent
    ours, peer = tools / "regenerate-bindings", tools / "ctypesgen"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        spec, include = multiplied.write(header, COPIES, scratch)
        alone = [ours, "--lib", "miopen", "--headers", miopen]
        flags = [f"-I{miopen}", "-D__HIP_PLATFORM_AMD__", "-DMIOPEN_BETA_API=1", "-lMIOpen"]
        commands: dict[str, list[object]] = {
            "ctypesgen": [peer, *flags, header, "--output"],
            "MIOpen": [*alone, "--out"],
            "ten times MIOpen": [ours, "--spec", spec, "--headers", include, "--out"],
            "both libraries": [*alone, "--lib", "cublaslt", "--headers", cublaslt, "--out"],
        }
        for name in ("ctypesgen", "MIOpen"):  # to write the bytecode
            _cost([*commands[name], scratch / name], scratch)
        bound = _functions(scratch / "MIOpen/miopen/raw.py")
        theirs = _functions(scratch / "ctypesgen")  # it cannot parse a few
        if not (theirs <= bound and len(theirs) > 0.95 * len(bound)):
            raise RuntimeError("rocbind and ctypesgen do not bind the same functions")
        runs: dict[str, list[Cost]] = {name: [] for name in commands}
        for index in range(rounds):
            for name in list(commands)[:: -1 if index % 2 else 1]:
                runs[name].append(_cost([*commands[name], scratch / f"{name} {index}"], scratch))
    return Results(
        {name: Cost(*map(statistics.median, zip(*e, strict=True))) for name, e in runs.items()},
        _ratio(runs["MIOpen"], runs["ctypesgen"], "cpu_s"),
        _ratio(runs["ten times MIOpen"], runs["MIOpen"], "cpu_s"),
        _ratio(runs["ten times MIOpen"], runs["MIOpen"], "peak_mb"),
    )


def main() -> None:
    results = measure()
    for title, (cpu, wall, peak) in results.costs.items():
        print(f"{title:18}{cpu:6.2f} s of CPU{wall:7.2f} s elapsed{peak:6.0f} MB")
    print(f"MIOpen over ctypesgen, CPU time: {results.against_ctypesgen}")
    print(f"ten times MIOpen over MIOpen, CPU time: {results.tenfold_time}")
    print(f"ten times MIOpen over MIOpen, memory: {results.tenfold_memory}")


if __name__ == "__main__":
    main()
