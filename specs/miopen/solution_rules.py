"""Corrections of a solution's run."""

from typing import Any

from rocbind.kernels.preparing import Correction, compute

from . import ProblemDirection
from . import TensorArgumentId as Id
from ._batch_norm_rules import add_to_means
from ._norm_rules import centred


def with_default_tensors(steps: Correction) -> None:
    """Inputs that are alike share one buffer."""
    (layouts, written, defaults), tensors = (
        steps.given["self"]._operands,
        {**steps.given["tensors"]},
    )
    constants: dict[Any, Any] = {}
    for key in (each for each in defaults if each not in tensors):
        dtype, shape, *_ = layouts[key]
        if key in written:
            tensors[key] = steps.scratch(dtype, shape)
        elif (kind := (dtype, defaults[key])) in constants:
            tensors[key] = constants[kind]
        else:
            tensors[key] = compute(steps, steps.scratch(dtype, shape), str(defaults[key]))
            constants[kind] = tensors[key]
    steps.again(tensors=tensors)


def as_plain_softmax(steps: Correction) -> None:
    from . import softmax_backward_v2, softmax_forward_v2

    (step,), tensors = steps.given["self"]._steps, steps.given["tensors"]
    alpha, beta, *choices = step.setting
    function = (
        softmax_forward_v2 if step.direction == ProblemDirection.FORWARD else softmax_backward_v2
    )
    arrays = [tensors[key] for key in steps.given["self"]._operands.layouts]
    steps.run(function, steps.given["handle"], *arrays, *choices, alpha=alpha, beta=beta)


def centred_fused_solution(steps: Correction) -> None:
    tensors = steps.given["tensors"]
    x, saved, running = (
        steps.part_of(tensors[key])
        for key in (Id.BATCHNORM_X, Id.BATCHNORM_SAVED_MEAN, Id.BATCHNORM_RUNNING_MEAN)
    )
    rest, centre = centred(steps, x, saved.shape, x.dtype)
    steps.again(tensors={**tensors, Id.BATCHNORM_X: rest})
    add_to_means(steps, centre, saved, running, tensors[Id.BATCHNORM_EXP_AVG_FACTOR])
