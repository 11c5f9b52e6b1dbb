"""Draws what `benchmarks.gpu --save` wrote: `python -m benchmarks.plot FIGURES.json PLOT.svg`."""

import json
import sys
from pathlib import Path
from statistics import median

from matplotlib import pyplot

OURS, THEIRS = "#c2410c", "#94a3b8"
PEERS = ("C loop", "ctypes, unchecked", "torch.mm", "cupy.matmul")


def plot(figures: Path, target: Path) -> None:
    data = json.loads(figures.read_bytes())
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rocbind"})
    figure, (host, device) = pyplot.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
    figure.suptitle(data["device"])

    shown = (name for name in data["host"] if not name.startswith("floor"))
    times = {name: median(data["host"][name]) for name in shown}
    names = sorted(times, key=times.__getitem__)
    colors = [THEIRS if name in PEERS else OURS for name in names]
    host.bar_label(host.barh(names, [times[name] for name in names], color=colors), fmt=" %.1f")
    host.set(xlabel="host time of a small matmul, µs (lower is better)")
    host.margins(x=0.1)

    medians, lows, highs = zip(*data["tuned"].values(), strict=True)
    device.hlines(list(data["tuned"]), lows, highs, color=OURS)
    device.plot(medians, list(data["tuned"]), "o", color=OURS)
    device.axvline(1, color=THEIRS)
    device.set(xlabel="autotuned throughput over PyTorch's best call")

    for axes in (host, device):
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    plot(*map(Path, sys.argv[1:]))
