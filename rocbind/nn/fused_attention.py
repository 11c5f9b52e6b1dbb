"""Attention as one of cuDNN's graphs, which keeps no scores in memory."""

from collections.abc import Sequence
from typing import Any

from .. import cudnn
from ..errors import Error
from ..kernels.elements import compute
from ..linalg import records
from ..runtime.launch.series import Part
from ..runtime.values.shapes import packed, round_up
from .graphs import record_graph
from .recording import Recorder
from .views import corner, ranked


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
    try:
        with steps.attempt():
            pairs = zip(outputs, inputs, strict=False)
            written = [ranked(e or steps.scratch(x.dtype, x.shape), 4) for e, x in pairs]
            read = [*inputs] if dy is None else [dy, *inputs, *steps.saved]
            read = [_as_vectors(steps, ranked(each, 4)) for each in read]
            tensors, options = [*map(graph.input, read)], {"scale": scale, "causal": is_causal}
            if mask:
                read.append(_bias(steps, mask, inputs[1]))
                options["bias"] = graph.input(read[-1])
            note = graph.attention if dy is None else graph.attention_backward
            for tensor, each in zip(note(*tensors, **options), written, strict=False):
                graph.output(tensor, each)
            layouts = ", ".join(str(each.layout) for each in read + written)
            problem = f"{'causal ' * is_causal}attention: {layouts}"
            key = records.Key(**steps.backend.identity_of(cudnn.Handle._library_), problem=problem)
            record_graph(steps, key, graph, read + written)
    except (Error, ValueError):
        return False
    return True


def _as_vectors(steps: Recorder, part: Part) -> Part:
    """Copy an array that is broadcast, or whose last axis has gaps."""
    if part.layout.strides[-1] == 1 and not part.layout.repeats:
        return part
    return steps.copy(steps.scratch(part.dtype, part.shape), part)


def _bias(steps: Recorder, mask: Part, keys: Part) -> Part:
    """The mask as numbers to add, with aligned rows."""
    mask = ranked(mask, 4)
    axes = zip(mask.shape, mask.layout.strides, strict=True)
    mask = corner(mask, [size if step else 1 for size, step in axes])
    shape, is_bool = (*mask.shape[:3], keys.shape[-2]), mask.dtype == "bool"
    strides = packed((*shape[:3], round_up(shape[3], 8)))
    bias = steps.scratch(keys.dtype if is_bool else mask.dtype, shape, strides)
    return compute(steps, bias, "mask ? 0 : -infinity()" if is_bool else "mask", mask=mask)
