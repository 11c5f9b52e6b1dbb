"""The bandwidth of the kernels of corrections, over that of the device's own copy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

from rocbind.kernels.devices import Device, device_of
from rocbind.kernels.elements import compute
from rocbind.runtime.launch.calls import Launch
from rocbind.runtime.launch.corrections import Correction
from rocbind.runtime.launch.lookup import launch

from .ratios import Ratio, interleaved, ratio

ROWS, WIDTH, ROUNDS, CALLS = 1 << 15, 4096, 15, 10


def run(step: Callable[..., Any], target: Any, formula: str, **arrays: Any) -> None:
    """Launch `compute` or its like on tensors, as a correction of MIOpen's would."""

    def checks(device: Device) -> Launch:
        call = Launch(type(device), device, "device")
        call.buffer(target, "target", writes=True, in_place=arrays)
        for name, each in arrays.items():
            call.buffer(each, name)
        steps = Correction(call, checks, (), {}, {}, {})
        parts = {name: steps.part_of(each) for name, each in arrays.items()}
        step(steps, steps.part_of(target), formula, **parts)
        return steps.launch()

    device, key = device_of("cuda", 0), (step, formula, *arrays, target.shape, target.dtype)
    launch(key, device, (target, *arrays.values()), (), None, checks, (device,))


def _seconds_for_a_byte(work: Callable[[], object], nbytes: int) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    work()  # which keeps the device busy while the rest is queued
    start.record()
    for _ in range(CALLS):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / CALLS / nbytes


def measure() -> Iterator[tuple[str, Ratio]]:
    wide, other = (torch.randn(ROWS, WIDTH, device="cuda") for _ in range(2))
    half, brain, centre = wide.half(), wide.bfloat16(), wide[:, :1].clone()
    odd, length = slice(ROWS * WIDTH - 1), (ROWS * WIDTH,)
    images = wide.view(-1, 64, 32, 32)
    cases: dict[str, tuple[Any, str, dict[str, Any]]] = {
        "widen float16": (other, "x", {"x": half}),
        "widen bfloat16": (other, "x", {"x": brain}),
        "narrow to float16": (half, "x", {"x": wide}),
        "narrow to bfloat16": (brain, "x", {"x": wide}),
        "centre rows": (other, "x - centre", {"x": wide, "centre": centre}),
        "add bfloat16": (brain.clone(), "a + b", {"a": brain, "b": brain.clone()}),
        "widen an odd count": (other.view(length)[odd], "x", {"x": half.view(length)[odd]}),
        "from channels-last": (
            other.view(images.shape),
            "x",
            {"x": images.contiguous(memory_format=torch.channels_last)},
        ),
    }
    copy = partial(_seconds_for_a_byte, partial(other.copy_, wide), 2 * wide.nbytes)
    for name, (target, formula, arrays) in cases.items():
        nbytes = target.nbytes + sum(each.nbytes for each in arrays.values())
        ours = partial(
            _seconds_for_a_byte, partial(run, compute, target, formula, **arrays), nbytes
        )
        yield name, ratio(*interleaved({"copy": copy, "ours": ours}, ROUNDS).values())
