"""The buffers that each kind of problem takes. MIOpen trusts their descriptors blindly."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rocbind.runtime.packages import Layout, layout_of, prod, require

from . import ProblemDirection, SoftmaxMode
from . import TensorArgumentId as Id
from ._convolution_rules import convolves, described, geometry_of
from ._core_enums import ELEMENT_TYPES
from ._fusion_rules import bias_of, fuses, statistics

_FORWARD, _BACKWARD = ProblemDirection.FORWARD, ProblemDirection.BACKWARD
_KINDS = ("convolution", "activation", "bias", "softmax", "attention", "batch norm")

Layouts = dict[Any, Layout]  # by id


class Step(NamedTuple):
    """A problem is a tuple of these, more than one if it is fused."""

    kind: str
    direction: int
    setting: Any  # as for an operation that is fused, or what the operator's `get` gives
    tensors: tuple[tuple[Any, Layout], ...]  # the id and layout of each descriptor that was set


class Operands(NamedTuple):
    layouts: Layouts
    written: tuple[Id, ...]
    defaults: Mapping[Id, int] = {}  # the value of each that may be left out, unless it is written


def new_problem(kind: str, direction: int, setting: Any) -> Sequence[Step]:
    return (Step(kind, direction, setting, ()),)


def with_tensor(step: Step, tensor: int, layout: Layout) -> Sequence[Step]:
    return (step._replace(tensors=(*step.tensors, (tensor, layout))),)


def is_tensor(tensor: int) -> bool:
    return tensor not in (Id.MHA_MASK, Id.BATCHNORM_EXP_AVG_FACTOR, Id.BATCHNORM_EPSILON)


def is_channels_last(step: Step) -> bool:
    """An array does not tell the strides of its axes of size 1, so the first tensor decides."""
    return step.kind == "convolution" and not all(each.contiguous for _, each in step.tensors)


def suit_problem(preallocated: Sequence[Any], layouts: Layouts) -> bool:
    message = "A preallocated tensor must be as the problem describes it"
    for tensor, given in preallocated:
        expected = layouts.get(tensor, given)
        require(given == expected, message, tensor=tensor, given=given, expected=expected)
    return True


def completed(problem: Any) -> Layouts:
    """Describe to MIOpen the tensors that have defaults and were left out. Gives all layouts."""
    layouts, _, defaults = problem_operands(problem._steps)
    for key in defaults.keys() - dict(problem._steps[0].tensors).keys():
        problem.set_tensor_descriptor(key, described(layouts[key]))
    return layouts


def expected_of(operands: Operands, tensors: Any) -> Layouts:
    """The layouts of what must be given, and of what has been."""
    layouts, _, defaults = operands
    return {key: layouts[key] for key in layouts if key in tensors or key not in defaults}


def saved_steps(solution: Any) -> Sequence[Step]:
    """No function tells a solution's problem, but its saved form holds it."""
    saved = solution["problem"]
    is_fused = saved["problem_type"] == 1
    return tuple(map(_saved_step, saved["value"]["problems"] if is_fused else [saved["value"]]))


def _saved_step(problem: Mapping[str, Any]) -> Step:
    kind, operator = _KINDS[problem["primitive"]], problem["operator"]
    setting: Any = None
    if kind == "convolution":
        keys = ("mode", "groupCount", "pads", "strides", "dilations")
        setting = geometry_of(*(operator[key] for key in keys))
    elif kind == "softmax":
        setting = tuple(operator[key] for key in ("alpha", "beta", "algorithm", "mode"))
    elif kind != "bias":
        setting = operator["scale" if kind == "attention" else "mode"]
    tensors = tuple(
        (key, layout_of(ELEMENT_TYPES.dtype(each["type"]), each["lengths"], each["strides"]))
        for key, each in problem["tensors"]
    )
    return Step(kind, problem["direction"], setting, tensors)


@lru_cache(maxsize=1024)
def problem_operands(steps: tuple[Step, ...]) -> Operands:
    require(steps, "The problem must have been created by rocbind")
    alone = {"convolution": _convolution, "softmax": _softmax, "attention": _attention}
    if len(steps) == 1 and steps[0].kind in alone:
        return alone[steps[0].kind](steps[0])
    return _fused(steps)


def _ids(prefix: str, names: str) -> tuple[Id, ...]:
    return tuple(Id[f"{prefix}_{name}"] for name in names.split())


def _layout(step: Step, tensor: Id) -> Layout:
    given = dict(step.tensors)
    require(tensor in given, "The problem lacks a descriptor", tensor=tensor)
    return given[tensor]


def _require_exactly(step: Step, required: Layouts, optional: Layouts | None = None) -> None:
    allowed = (optional or {}) | required
    unused = tuple(key for key, _ in step.tensors if key not in allowed)
    require(not unused, "The problem has descriptors that it does not take", unused=unused)
    for tensor in required:
        _layout(step, tensor)
    message = "A descriptor of the problem does not suit the others"
    for key, given in step.tensors:
        require(given == allowed[key], message, tensor=key, given=given, expected=allowed[key])


def _convolution(step: Step) -> Operands:
    keys = _ids("CONVOLUTION", "Y X W")
    layouts = {key: _layout(step, key) for key in keys}
    _require_exactly(step, layouts)
    y, x, w = layouts.values()
    convolves(step.setting, x, w, y)
    return Operands(layouts, (keys[step.direction],))


def _softmax(step: Step) -> Operands:
    y = _layout(step, Id.SOFTMAX_Y)
    message = "A softmax problem needs contiguous tensors of rank 4"
    require(y.contiguous and len(y.shape) == 4, message, y=y)
    message = "The type must be float32, float16 or bfloat16"
    require(y.dtype in ("float32", "float16", "bfloat16"), message, y=y)
    require(prod(y.shape) <= 0x7FFFFFFF, "MIOpen counts these elements in 31 bits", y=y)
    # The kernels multiply these as signed 24-bit integers.
    length = y.shape[1] if step.setting[-1] == SoftmaxMode.CHANNEL else prod(y.shape[1:])
    message = "The batch size and the length of a softmax must be at most 8 million"
    require(max(y.shape[0], length) <= 8_000_000, message, y=y)
    keys = _ids("SOFTMAX", "X Y" if step.direction == _FORWARD else "Y DY DX")
    _require_exactly(step, layouts := dict.fromkeys(keys, y))
    return Operands(layouts, keys[-1:])


def _attention(step: Step) -> Operands:
    q, k, forward = _layout(step, Id.MHA_Q), _layout(step, Id.MHA_K), step.direction == _FORWARD
    message = "Attention needs contiguous tensors of (batch, heads, sequence, head size)"
    require(q.contiguous and k.contiguous and len(q.shape) == len(k.shape) == 4, message, q=q, k=k)
    is_half = q.dtype == k.dtype == "float16"
    is_alike = is_half and q.shape[:2] + q.shape[3:] == k.shape[:2] + k.shape[3:]
    message = "Q and K must be alike, but for the sequence length in float16"
    require(q == k or is_alike, message, q=q, k=k)
    has_bias = forward and not is_half and Id.MHA_BIAS in dict(step.tensors)
    # The kernel for longer ones leaves a bias out of its sum.
    require(not has_bias or q.shape[2] <= 256, "A bias needs at most 256 steps", q=q)

    def each_as(names: str, dtype: str, shape: tuple[int, ...] = (1, 1, 1, 1)) -> Layouts:
        return dict.fromkeys(_ids("MHA", names), layout_of(dtype, shape, None))

    maxima = "AMAX_O AMAX_S" if forward else "AMAX_DQ AMAX_DK AMAX_DV AMAX_DS"
    layouts = each_as("Q O", q.dtype, q.shape) | each_as("K V", k.dtype, k.shape)
    layouts |= each_as("M Z_INV", "float32", (*q.shape[:3], 1)) | each_as(maxima, "float32")
    layouts |= each_as("DESCALE_K DESCALE_Q DESCALE_V DESCALE_S SCALE_S", "float32")
    layouts |= each_as("DROPOUT_PROBABILITY", "float32")
    layouts |= each_as("DROPOUT_SEED DROPOUT_OFFSET", "int64")
    if forward:
        layouts |= each_as("SCALE_O", "float32")
        # Float16 alone has its own solver, which takes a mask but no bias.
        if has_bias:
            layouts |= each_as("BIAS", "float32", (*q.shape[:3], k.shape[2]))
    else:
        layouts |= each_as("DESCALE_O DESCALE_DO DESCALE_DS", "float32")
        layouts |= each_as("SCALE_DS SCALE_DQ SCALE_DK SCALE_DV", "float32")
        layouts |= each_as("DQ DK DV", q.dtype, q.shape)
        layouts |= each_as("DO", "float8_e5m2fnuz" if "float8" in q.dtype else q.dtype, q.shape)
    optional = _ids("MHA", maxima + " M Z_INV" * forward)
    defaults = {key: 1 for key in layouts if "SCALE" in key.name}
    defaults |= {key: 0 for key in layouts if "DROPOUT" in key.name or key in optional}
    _require_exactly(step, {key: layouts[key] for key in layouts if key not in defaults}, layouts)
    return Operands(layouts, optional + _ids("MHA", "O" if forward else "DQ DK DV"), defaults)


def _ends(step: Step) -> tuple[Id, ...]:
    """The ids of the input and the output of a step that is fused."""
    is_gradient = step.direction == _BACKWARD and step.kind in ("activation", "batch norm")
    return _ids(step.kind.upper().replace(" ", ""), "DY DX" if is_gradient else "X Y")


def _parameters(step: Step, y: Layout) -> Operands:
    """The buffers of a step that is fused, other than its input and its output."""
    if step.kind == "convolution":
        return Operands({Id.CONVOLUTION_W: _layout(step, Id.CONVOLUTION_W)}, ())
    if step.kind == "bias":
        return Operands({Id.BIAS: bias_of(y)}, ())
    if step.kind == "activation":
        names = "" if step.direction == _FORWARD else "X Y"
        return Operands(dict.fromkeys(_ids("ACTIVATION", names), y), ())
    read, written = "ESTIMATED_MEAN ESTIMATED_VARIANCE", ""
    if step.direction == _FORWARD:
        read, written = "", "RUNNING_MEAN RUNNING_VARIANCE SAVED_MEAN SAVED_VARIANCE"
    elif step.direction == _BACKWARD:
        read, written = "SAVED_MEAN SAVED_VARIANCE", "SCALE_DIFF BIAS_DIFF"
    keys = _ids("BATCHNORM", f"SCALE BIAS {read} {written}")
    layouts = dict.fromkeys(keys, statistics(y, step.setting))
    layouts |= {Id.BATCHNORM_X: y} if step.direction == _BACKWARD else {}
    return Operands(layouts, _ids("BATCHNORM", written))


def _fused(steps: tuple[Step, ...]) -> Operands:
    first, last = steps[0], _ends(steps[-1])[1]
    x = _layout(first, _ends(first)[0])
    y = _layout(first, Id.CONVOLUTION_Y) if first.kind == "convolution" else x
    fuses(steps, x, y)
    if first.kind == "convolution":
        _convolution(first)
    layouts, written = {_ends(first)[0]: x, last: y}, [last]
    for step in steps:
        own, ends = _parameters(step, y), (x if step.kind == "convolution" else y, y)
        _require_exactly(step, own.layouts, dict(zip(_ends(step), ends, strict=True)))
        layouts |= own.layouts
        written += own.written
    return Operands(layouts, tuple(written))
