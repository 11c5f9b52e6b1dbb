"""Corrections of batch norm, and what a handle remembers of those that it has run."""

from collections.abc import Sequence
from math import gcd
from typing import Any

from rocbind.kernels.preparing import Correction, Part, Staging, compute
from rocbind.runtime.packages import packed, prod, require

from . import ActivationDescriptor, ActivationMode
from ._norm_rules import centred

_SMALL_PLANE = 512  # pixels, up to which no kernel reads several at a time


def bounds_after(earlier: Any, shape: Sequence[int], activation: ActivationDescriptor) -> Any:
    """A handle caches batch norm by shape, with the bounds of the activation that it first ran.

    Gives the handle's `activation_bounds` once this has run.
    """
    mode, alpha, beta, _ = activation._settings
    bounds = {ActivationMode.CLAMP: (alpha, beta), ActivationMode.CLIPPEDRELU: (alpha,)}.get(mode)
    key = (mode, *shape[:2], prod(shape[2:]))
    message = "This handle has run this shape with other bounds for the activation"
    require(earlier.get(key, bounds) == bounds, f"{message}, so use a new handle", bounds=bounds)
    return {**earlier, key: bounds} if bounds else earlier


def add_to_means(steps: Correction, centre: Part, saved: Any, running: Any, factor: Any) -> None:
    for mean, share in (saved, 1), (running, factor):
        if mean is not None:
            compute(steps, mean, "mean + share * centre", mean=mean, share=share, centre=centre)


def _on_centred_input(steps: Correction) -> Part:
    x, centre = centred(steps, steps["x"], steps["scale"].shape, "float32")
    Staging(steps, "dy", "y dx", keeps_strides=True).call(x=x)
    return centre


def centred_batch_norm(steps: Correction) -> None:
    saved, running = (steps[e] if steps.has(e) else None for e in ("saved_mean", "running_mean"))
    add_to_means(steps, _on_centred_input(steps), saved, running, steps.given["exp_avg_factor"])


def centred_batch_norm_gradient(steps: Correction) -> None:
    _on_centred_input(steps)


def centred_fusion_plan(steps: Correction) -> None:
    shape = steps.given["self"]._operations[0].parameter.shape
    x, centre = centred(steps, steps["x"], shape, steps["x"].dtype)
    steps.again(x=x)
    saved, running = (steps.kept(e, "float32", shape) for e in ("saved_mean", "running_mean"))
    add_to_means(steps, centre, saved, running, steps.given["args"]._exp_avg_factor)


def on_other_planes(steps: Correction) -> None:
    """A channel's values may be dealt into planes in any way: they are joined, or else split."""
    batch, channels, *sizes = steps["x"].shape
    pixels, takes_statistics = prod(sizes), steps.has("dx") and not steps.has("saved_mean")
    joined, split = 4 // gcd(pixels, 4), 1
    if batch % joined or takes_statistics:
        joined, split = 1, pixels // max(e for e in range(1, _SMALL_PLANE + 1) if pixels % e == 0)
    parts = batch // joined, joined, channels, split, pixels // split
    outer, of_split, of_channel, of_joined, _ = packed([parts[at] for at in (0, 3, 2, 1, 4)])
    planes = parts[0] * split, channels, *[1] * len(sizes[1:]), joined * parts[4]
    given = {e: steps[e].seen_as(parts) for e in filter(steps.has, ("x", "dy", "y", "dx"))}
    strides = outer, of_joined, of_channel, of_split, 1
    dealt = {name: steps.scratch("float32", parts, strides) for name in given}
    *reads, result = given
    for name in reads:
        compute(steps, dealt[name], "given", given=given[name])
    steps.again(**{name: each.seen_as(planes) for name, each in dealt.items()})
    compute(steps, given[result], "given", given=dealt[result])
