"""What can be fused, by a fusion plan or by fused problems alike."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rocbind.runtime.packages import Layout, layout_of, prod, require

from . import ActivationMode, BatchNormMode, ProblemDirection
from . import _convolution_rules as convolution

_FORWARD, _BACKWARD = ProblemDirection.FORWARD, ProblemDirection.BACKWARD
_CONVOLUTION, _ACTIVATION = ("convolution", _FORWARD), ("activation", _FORWARD)
_INFERENCE = ("batch norm", ProblemDirection.INFERENCE)
_LONGEST = (_CONVOLUTION, ("bias", _FORWARD), _INFERENCE, _ACTIVATION)
_TRAINING = (("batch norm", _FORWARD), _ACTIVATION)
_GRADIENT = (("batch norm", _BACKWARD), ("activation", _BACKWARD))


class Operation(NamedTuple):
    kind: str
    direction: int
    setting: Any  # the geometry of a convolution, or the mode of an activation or a batch norm
    position: int
    input: Layout
    parameter: Layout | None


def next_operation(plan: Any, kind: str, direction: int, setting: Any, layout: Any) -> Operation:
    return Operation(kind, direction, setting, len(plan._operations), plan._output, layout)


def with_operation(operations: Sequence[Operation], new: Operation) -> Sequence[Operation]:
    """MIOpen holds one op's arguments for each position, and we keep one's for each kind."""
    others = (each for each in operations if each.kind != new.kind)
    return *(each for each in others if each.position != new.position), new


def written_arguments(operations: Sequence[Operation]) -> Sequence[str]:
    kinds = [each[:2] for each in operations]
    if _TRAINING[0] in kinds:
        return "saved_mean", "saved_inv_variance", "running_mean", "running_variance"
    return ("dscale", "dbias") if _GRADIENT[0] in kinds else ()


def trains(operations: Sequence[Any]) -> bool:
    return bool(operations[0][:2] == _TRAINING[0])


def statistics(x: Layout, mode: int) -> Layout:
    """The layout of a batch norm's scale, bias and statistics."""
    shape = convolution.per_channel(x.shape) if mode == BatchNormMode.SPATIAL else (1, *x.shape[1:])
    return layout_of("float32", shape, None)


def bias_of(y: Layout) -> Layout:
    return layout_of(y.dtype, convolution.per_channel(y.shape), None)


def fused_output(geometry: convolution.Geometry, x: Layout, w: Layout) -> Layout:
    """The layout that a convolution gives."""
    require(not geometry.transposed, "A transposed convolution cannot be fused")
    channels = convolution.output_channels(geometry, x, w)
    shape = (x.shape[0], channels, *convolution.convolved_sizes(geometry, x.shape, w.shape))
    strides = convolution.usual_strides(shape, not x.contiguous)
    y = layout_of("float32" if x.dtype == "int8" else x.dtype, shape, strides)
    convolution.convolves(geometry, x, w, y)
    return y


@lru_cache(maxsize=1024)
def fuses(operations: tuple[Any, ...], x: Layout, y: Layout) -> bool:
    """Refuse what a fused kernel would get wrong, for the input `x` and the output `y`."""
    chain = tuple((each.kind, each.direction) for each in operations)
    settings = {each.kind: each.setting for each in operations}
    # MIOpen also takes a repeated or misplaced operation, and runs each once in its own order.
    require(
        chain in ((_INFERENCE, _ACTIVATION), _TRAINING, _GRADIENT)
        or (chain[:1] == (_CONVOLUTION,) and chain == tuple(e for e in _LONGEST if e in chain)),
        "MIOpen fuses a forward convolution with a bias, a batch norm inference and an activation, "
        "each optional and in this order, or a batch norm with an activation of the same direction",
        chain=chain,
    )
    if geometry := settings.get("convolution"):
        require(not geometry.transposed, "A transposed convolution cannot be fused")
        is_plain = x.dtype == "float32" and x.contiguous and y.contiguous
        message = "MIOpen's fused kernel for contiguous float32 ignores groups"
        require(geometry.groups == 1 or not is_plain, message, groups=geometry.groups)
    if "batch norm" in settings:
        message = "A fused batch norm needs a contiguous float32 or float16 tensor of rank 4"
        is_image = y.contiguous and len(y.shape) == 4
        require(is_image and y.dtype in ("float32", "float16"), message, y=y)
    if chain in (_TRAINING, _GRADIENT):
        count = prod(statistics(x, settings["batch norm"]).shape)
        require(prod(x.shape) > count, "Statistics need more than one value each", x=x)
        if settings["batch norm"] == BatchNormMode.SPATIAL:
            _require_planes(x, is_gradient=chain == _GRADIENT)
    if chain == _GRADIENT:
        message = "MIOpen's gradient of POWER ignores dy"
        require(settings["activation"] != ActivationMode.POWER, message)
    largest = max(prod(x.shape), prod(y.shape))
    require(largest <= 0x7FFFFFFF, "MIOpen counts these elements in 31 bits", x=x, y=y)
    return True


def _require_planes(x: Layout, *, is_gradient: bool) -> None:
    pixels, call = prod(x.shape[2:]), "backward" if is_gradient else "forward_training"
    instead = f"use batch_normalization_{call}"
    # Its sum over a work-group drops terms unless that is a power of two, except on CDNA.
    message = f"MIOpen's fused SPATIAL gradient is wrong for images of 513 to 960 pixels; {instead}"
    require(not (is_gradient and 512 < pixels <= 960), message, x=x)
    # Larger ones are read four pixels at a time, on into the next channel.
    most = 4096 if not is_gradient else 512 if x.shape[0] >= 32 else 1024
    message = f"Fused planes of over {most} pixels must have a multiple of 4; {instead}"
    require(pixels <= most or pixels % 4 == 0, message, x=x)
