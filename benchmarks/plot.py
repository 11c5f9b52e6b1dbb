"""Draws what `benchmarks.gpu --save` wrote: `python -m benchmarks.plot FIGURES.json PLOT.svg`."""

import json
import sys
from pathlib import Path

from matplotlib import pyplot

OURS, THEIRS = "#c2410c", "#94a3b8"
TITLES = {
    "models": "Time of whole models",
    "changing": "Time of calls that change",
    "throughput": "Throughput, autotuned",
}


def plot(figures: Path, target: Path) -> None:
    data = json.loads(figures.read_bytes())
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rocbind"})
    figure, panels = pyplot.subplot_mosaic(
        [["models", "throughput"], ["changing", "throughput"]],
        height_ratios=[1, 2],
        figsize=(11, 4.6),
        layout="constrained",
    )
    figure.suptitle(f"Over PyTorch's, with quartiles, on an {data['device']}")
    for part, axes in panels.items():
        medians, lows, highs = zip(*data[part].values(), strict=True)
        axes.hlines(list(data[part]), lows, highs, color=OURS)
        axes.plot(medians, list(data[part]), "o", color=OURS)
        axes.axvline(1, color=THEIRS)
        axes.set(title=TITLES[part], ymargin=0.1)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    plot(*map(Path, sys.argv[1:]))
