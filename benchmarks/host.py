"""All benchmarks of speed that need no GPU: `python -m benchmarks.host`."""

import os
from collections.abc import Mapping
from statistics import median

from tests import rig

from . import attributes, buffers, generator, imports
from .ratios import ratio


def _report(title: str, times: Mapping[str, list[float]], unit: str) -> None:
    medians = ", ".join(f"{name} {median(each):.0f} {unit}" for name, each in times.items())
    print(f"{title}: {medians}; ratio {ratio(*times.values())}", flush=True)


def main() -> None:
    os.environ.setdefault("ROCBIND_CUBLASLT_LIBRARY", str(rig.cublaslt().library))
    _report("set an attribute", attributes.measure(), "ns")
    _report("a million doubles", buffers.measure(), "µs")
    _report("import", imports.measure(), "ms")
    generator.main()


if __name__ == "__main__":
    main()
