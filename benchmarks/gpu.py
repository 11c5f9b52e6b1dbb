"""All benchmarks that need an NVIDIA GPU, PyTorch, CuPy and `cc`: `python -m benchmarks.gpu`."""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean, median

import cupy
import torch

from rocbind import cublaslt

from . import launches, throughput
from .ratios import ratio

COMPARISONS = (
    ("ctypes, unchecked", "C loop"),
    ("ctypes, unchecked", "torch.mm"),
    ("prepared launch", "C loop"),
    ("prepared launch", "torch.mm"),
    ("cublaslt.matmul", "torch.mm"),
    ("Matmul plan", "torch.mm"),
    ("one-shot matmul", "cupy.matmul"),
    ("one-shot matmul, PyTorch", "torch.mm"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, help="write the figures as JSON, for benchmarks.plot")
    save = parser.parse_args().save
    device = torch.cuda.get_device_name()
    print(f"{device}, cuBLASLt {cublaslt.get_version()}", end=", ")
    print(f"PyTorch {torch.__version__}, CuPy {cupy.__version__}")

    times = launches.measure()
    print("\nHost time of a call, and ratios with their quartiles")
    for name, each in times.items():
        print(f"{name:45} {median(each):6.1f} us")
    for ours, theirs in COMPARISONS:
        print(f"{f'{ours} / {theirs}':45} {ratio(times[ours], times[theirs])}")

    print("\nThroughput over that of PyTorch's best call")
    print(f"{'m x k x n':26} {'tuned':20} {'untuned':20} PyTorch")
    tuned, untuned = {}, {}
    for case in throughput.CASES:
        result = throughput.measure(case)
        tuned[str(case)] = mine = ratio(result.pytorch, result.tuned)
        untuned[str(case)] = first = ratio(result.pytorch, result.untuned)
        pytorch = f"{median(result.pytorch):.1f} us, {result.pytorch_call}"
        print(f"{case!s:26} {mine!s:20} {first!s:20} {pytorch}", flush=True)
    for name, summarize in {"geometric mean": geometric_mean, "lowest": min}.items():
        mine, first = (summarize(r.median for r in each.values()) for each in (tuned, untuned))
        print(f"{name:26} {mine:<20.3f} {first:.3f}")

    if save:
        save.write_text(json.dumps({"device": device, "host": times, "tuned": tuned}))


if __name__ == "__main__":
    main()
