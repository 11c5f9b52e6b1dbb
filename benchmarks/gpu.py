"""All benchmarks that need an NVIDIA GPU, PyTorch, CuPy, transformers and `cc`."""

import argparse
import json
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from statistics import geometric_mean, median

import cupy
import torch

from rocbind import cublaslt

from . import changing, graphs, kernels, launches, layers, shapes, throughput
from .ratios import Ratio, ratio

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


PARTS = ("launches", "changing", "models", "throughput", "kernels", "graphs", "nn", "compiled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
    parser.add_argument("--save", type=Path, help="write the figures as JSON, for benchmarks.plot")
    given = parser.parse_args()
    figures: dict[str, object] = {"device": torch.cuda.get_device_name()}
    print(f"{figures['device']}, cuBLASLt {cublaslt.get_version()}", end=", ")
    print(f"PyTorch {torch.__version__}, CuPy {cupy.__version__}")
    parts = _launches, _changing, _models, _throughput, _kernels, _graphs, _nn, _compiled
    reports = dict(zip(PARTS, parts, strict=True))
    for part in given.parts or PARTS:
        figures[part] = reports[part]()
    if given.save:
        given.save.write_text(json.dumps(figures))


def _launches() -> object:
    times = launches.measure()
    print("\nHost time of a call, and ratios with their quartiles")
    for name, each in times.items():
        print(f"{name:45} {median(each):6.1f} us")
    for ours, theirs in COMPARISONS:
        print(f"{f'{ours} / {theirs}':45} {ratio(times[ours], times[theirs])}")
    return times


def _against_pytorch(
    title: str, cases: Iterable[tuple[str, Mapping[str, list[float]]]]
) -> dict[str, Ratio]:
    print(f"\n{title:42} {'ours':>7} {'PyTorch':>7}")
    ratios = {}
    for name, times in cases:
        ratios[name] = ratio(*times.values())
        medians = " ".join(f"{median(each):7.1f}" for each in times.values())
        print(f"{name:42} {medians}  {ratios[name]}", flush=True)
    return ratios


def _changing() -> object:
    cases = ((name, changing.measure(each)) for name, each in changing.cases().items())
    return _against_pytorch("Calls that change, us", cases)


def _models() -> object:
    from . import models

    return _against_pytorch("Whole models, ms", models.measure())


def _kernels() -> object:
    print("\nBandwidth of the kernel of corrections, over that of a copy")
    for name, each in (ratios := dict(kernels.measure())).items():
        print(f"{name:26} {each}")
    return ratios


def _graphs() -> object:
    times = graphs.measure()
    print("\nHost time of cuDNN's convolution with bias and ReLU, and ours over each")
    for name, each in times.items():
        print(f"{name:26} {median(each):6.1f} us  {ratio(times[graphs.OURS], each)}")
    return times


def _nn() -> object:
    whole = chain(layers.host_time(), layers.inference(compiled=False), layers.training())
    ratios = {}
    for title, cases in {
        "Layers of real models, us": shapes.calls(),
        "Their kernels, with gradients, us": shapes.kernels(shapes.FIXED),
    }.items():
        ratios[title] = found = _against_pytorch(title, cases)
        print(f"{'geometric mean':59} {geometric_mean(e.median for e in found.values()):.2f}")
    for title, cases in {
        "Further kernels, with gradients, us": shapes.kernels(shapes.FURTHER),
        "Calls never seen, us": shapes.unseen(),
        "Calls and networks, us": whole,
    }.items():
        ratios[title] = _against_pytorch(title, cases)
    return ratios


def _compiled() -> object:
    return _against_pytorch("Against torch.compile, us", layers.inference(compiled=True))


def _throughput() -> object:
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
    return tuned


if __name__ == "__main__":
    main()
