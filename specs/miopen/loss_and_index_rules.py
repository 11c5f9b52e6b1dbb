"""Corrections of the margin losses and of indexing. MIOpen would use any index that it finds."""

from math import prod

from rocbind.kernels.preparing import Correction, Staging, compute, refuse_where

from . import LossReductionMode, ReduceTensorOp
from ._tensor_rules import reduce_into

_SOFT_MARGIN = "(x * t < 0 ? -x * t : 0) + log1p(exp(-fabs(x * t)))"


def own_soft_margin_loss(steps: Correction) -> None:
    x, t, reduction = steps["input"], steps["target"], steps.given["reduction"]
    if reduction == LossReductionMode.NONE:
        compute(steps, steps["output"], _SOFT_MARGIN, x=x, t=t)
        return
    each = compute(steps, steps.scratch("float32", x.shape), _SOFT_MARGIN, x=x, t=t)
    staged = Staging(steps, writes="output")
    op = ReduceTensorOp.ADD if reduction == LossReductionMode.SUM else ReduceTensorOp.AVG
    reduce_into(steps, staged["output"], op, each.seen_as((prod(x.shape),)))
    staged.deliver()


def with_targets_checked(steps: Correction) -> None:
    target, count = steps["target"], steps["input"].shape[1]
    message, condition = f"Each target must be from 0 to {count - 1}", "t < 0 || t >= count"
    refuse_where(steps, message, target.shape, condition, t=target, count=count)
    steps.again()


def with_indices_checked(steps: Correction) -> None:
    given = steps.part_of(steps.given["indices"][0])
    size = steps["dx"].shape[steps.given["dims"][0]]
    message, condition = f"Each index must be from {-size} to {size - 1}", "i < -size || i >= size"
    refuse_where(steps, message, given.shape, condition, i=given, size=size)
    compute(steps, steps["error"], "0")
    steps.again()


def widened_getitem_gradient(steps: Correction) -> None:
    Staging(steps, "dy dx", "dx").call()
