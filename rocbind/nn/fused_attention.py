"""Attention as one of cuDNN's graphs, which keeps no scores in memory."""

from collections.abc import Sequence
from math import prod
from typing import Any

from .. import cudnn
from ..errors import Error
from ..kernels.elements import compute
from ..kernels.rows import along
from ..kernels.stages import largest
from ..runtime.launch.series import Part
from ..runtime.values.shapes import packed, round_up
from .graphs import ALIGNMENT, record_graph
from .recording import Recorder
from .views import corner, ranked

MOST_SCORES = 1 << 28  # in memory at once, unless one query of each head has more


def try_attention(
    steps: Recorder,
    inputs: Sequence[Part],
    mask: Part | None,
    scale: float,
    is_causal: bool,
    outputs: Sequence[Part | None],
    dy: Part | None = None,
) -> bool:
    """Record attention, or with `dy` its gradients, if cuDNN has an engine for it."""
    graph: Any = cudnn.Graph()  # whose annotations do not know of parts
    q, k, _ = inputs
    try:
        with steps.attempt():
            # cuDNN writes every gradient, needed or not.
            written = [e or _room(steps, x) for e, x in zip(outputs, inputs, strict=False)]
            staged = [e if _has_vectors(e) else _room(steps, e) for e in written]
            read = [*inputs] if dy is None else [dy, *inputs, *steps.saved]
            read = [e if _has_vectors(e) else steps.copy(_room(steps, e), e) for e in read]
            tensors = [*map(graph.input, read)]
            biases = _biases(steps, mask, q, k, is_backward=bool(dy)) if mask else []
            note = graph.attention if dy is None else graph.attention_backward
            found = note(*tensors, scale=scale, causal=is_causal, bias=[*map(graph.input, biases)])
            for tensor, each in zip(found, staged, strict=False):
                graph.output(tensor, each)
            arguments = read + biases + staged
            layouts = ", ".join(str(each.layout) for each in arguments)
            key = steps.key_of(f"{'causal ' * is_causal}attention: {layouts}")
            record_graph(steps, key, graph, arguments)
    except (Error, ValueError):
        return False
    for target, source in zip(written, staged, strict=True):
        if target is not source:
            steps.copy(target, source)
    return True


def _room(steps: Recorder, model: Part) -> Part:
    return steps.scratch(model.dtype, model.shape)


def _has_vectors(part: Part) -> bool:
    """Whether each run along the last axis is dense and aligned. Statistics have no such runs."""
    *outer, (size, step) = zip(part.shape, part.layout.strides, strict=True)
    are_aligned = size == 1 or not any(stride % 8 for count, stride in outer if count > 1)
    return step == 1 and are_aligned and not part.layout.repeats and part.is_aligned(ALIGNMENT)


def _biases(steps: Recorder, mask: Part, q: Part, k: Part, *, is_backward: bool) -> list[Part]:
    """The mask as numbers to add.

    A row may be so far below 0 that cuDNN's exponentials lose all digits. float16 does not reach
    so far. For other types, a second bias takes the row's largest number off again.
    """
    mask = ranked(mask, 4)
    axes = zip(mask.shape, mask.layout.strides, strict=True)
    mask = corner(mask, [size if step else 1 for size, step in axes])
    shape = (*mask.shape[:2], (q if is_backward else mask).shape[2], k.shape[2])
    if prod(shape) > max(prod(mask.shape), MOST_SCORES):
        raise Error("the mask is too large to be expanded")
    strides = packed((*shape[:3], round_up(shape[3], 8)))
    if mask.dtype == "bool":
        bias = steps.scratch(k.dtype, shape, strides)
        return [compute(steps, bias, "mask ? 0 : -infinity()", mask=mask)]
    if mask.shape != shape or not _has_vectors(mask):
        mask = compute(steps, steps.scratch(mask.dtype, shape, strides), "mask", mask=mask)
    if mask.dtype == "float16":
        return [mask]
    lift = steps.scratch(mask.dtype, (*shape[:2], q.shape[2], 1))
    formula = "top == -infinity() ? 0 : -top"
    along(steps, [3], {"top": largest("mask")}, [(lift, formula)], mask=mask)
    return [mask, lift]
