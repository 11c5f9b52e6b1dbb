"""Corrections of the layer and group norms.

MIOpen takes a variance as `E[x * x] - E[x] ** 2`, which loses all digits far from zero. So its
norms get their input less an estimate of its mean, which is added to the means afterwards.
"""

from collections.abc import Sequence
from math import prod
from typing import Any

from rocbind.kernels.preparing import Correction, Part, Staging, compute, estimate_mean

from . import NormMode, ReduceTensorOp
from ._tensor_rules import reduce_into

_APPLYING = {
    NormMode.ELEMENTWISE_AFFINE: NormMode.WEIGHT_BIAS,
    NormMode.ELEMENTWISE_AFFINE_FUSED_ADD: NormMode.WEIGHT_BIAS_FUSED_ADD,
    NormMode.ELEMENTWISE_AFFINE_T5: NormMode.WEIGHT_BIAS_T5,
}


def centred(steps: Correction, x: Part, shape: Sequence[int], dtype: str) -> tuple[Part, Part]:
    """x less a centre of this shape, laid out as x is, and that centre."""
    centre = estimate_mean(steps, steps.scratch("float32", shape), "x", x=x)
    rest = steps.scratch(dtype, x.shape, x.layout.strides)
    return compute(steps, rest, "x - centre", x=x, centre=centre), centre


def _weighted(steps: Correction, dtype: str, width: int) -> dict[str, Any]:
    """The mode that applies the weight and the bias, and ones and zeros for any that is None."""
    mode = steps.given["mode"]
    return {"mode": _APPLYING.get(mode, mode)} | {
        name: compute(steps, steps.scratch(dtype, (width,)), value)
        for name, value in (("weight", "1"), ("bias", "0"))
        if name in steps.given and not steps.has(name)
    }


def _as_rows(steps: Correction, part: Part) -> Part:
    rows = prod(steps["rstd"].shape)
    return part.seen_as((rows, prod(part.shape) // rows))


def _centred_rows(steps: Correction, width: int) -> None:
    staged, shape = Staging(steps, "weight bias", "y mean rstd"), steps["x"].shape
    mean, inputs, centres = _as_rows(steps, staged["mean"]), {}, dict[str, Part]()
    # Each is centred alone, as their sum would be rounded at the size of its mean.
    for name in filter(steps.has, ("x", "x2")):
        rest, centres[name] = centred(steps, _as_rows(steps, steps[name]), mean.shape, "float32")
        inputs[name] = rest.seen_as(shape)
    steps.again(**staged | inputs | _weighted(steps, "float32", width))
    compute(steps, mean, " + ".join(["mean", *centres]), mean=mean, **centres)
    staged.deliver()


def centred_layer_norm(steps: Correction) -> None:
    _centred_rows(steps, _as_rows(steps, steps["x"]).shape[1])


def centred_group_norm(steps: Correction) -> None:
    _centred_rows(steps, steps["x"].shape[1])


def with_the_weight_applied(steps: Correction) -> None:
    x = _as_rows(steps, steps["x"])
    steps.again(**_weighted(steps, x.dtype, x.shape[1]))


def widened_norm_gradient(steps: Correction) -> None:
    """A mean of 16 bits may be off by much of a deviation, so it is taken again."""
    staged = Staging(steps, "dy x weight rstd", "dx dw db")
    if steps.has("mean"):
        staged["mean"] = steps.scratch("float32", steps["mean"].shape)
        mean, x = (_as_rows(steps, staged[name]) for name in ("mean", "x"))
        reduce_into(steps, mean, ReduceTensorOp.AVG, x)
    staged.call(workspace=None)


def with_whole_weight_gradients(steps: Correction) -> None:
    steps.again()
    rows = {e: _as_rows(steps, steps[e]) for e in filter(steps.has, ("dy", "x", "rstd", "mean"))}
    shape, formula = rows["x"].shape, "dy * (x - mean) * rstd"
    terms = {"dw": compute(steps, steps.scratch("float32", shape), formula, **{"mean": 0} | rows)}
    for name, each in (terms | {"db": rows["dy"]}).items():
        if steps.has(name):
            reduce_into(steps, steps[name].seen_as((1, shape[1])), ReduceTensorOp.ADD, each)
