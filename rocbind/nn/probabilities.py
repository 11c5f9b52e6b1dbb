"""Softmax, and the loss that is built on it."""

from collections.abc import Iterator
from typing import Any

from ..device.host import dtype_name
from ..kernels.preparing import refuse_where
from ..kernels.rows import along
from ..kernels.stages import Reduction, largest, total
from ..runtime.arrays.streams import StreamLike
from ..runtime.launch.series import Part
from .arguments import FLOATS, axis_of, floating, integer, of_shape, of_type, require, share
from .operations import Operation, apply
from .recording import Recorder
from .views import ranked, with_ones

_EXPONENTIALS: dict[str, Reduction | str] = {
    "top": largest("x"),
    "whole": total("quick_exp(x - top)"),
}


def _axis(x: Part, dim: Any) -> int:
    rank = len(x.shape)
    return int(rank not in (0, 1, 3)) if dim is None else axis_of(dim, rank, "dim")


def _softmax(steps: Recorder, x: Part, is_log: bool, dim: Any, dtype: str) -> Iterator[None]:
    floating(input=x)
    if dtype and dtype not in FLOATS:
        raise TypeError(f"dtype must be {' or '.join(FLOATS)}, not {dtype}")
    axis, y = _axis(x, dim), steps.output_like(x, dtype)
    yield
    if y.dtype not in (x.dtype, "float32"):  # the input is rounded first
        x = steps.copy(steps.scratch(y.dtype, x.shape), x)
    formula = "x - top - shift" if is_log else "quick_exp(x - top) * factor"
    stages = {**_EXPONENTIALS, "shift": "logf(whole)", "factor": "1 / whole"}
    rank = max(len(x.shape), 1)
    along(steps, [axis], stages, [(ranked(y, rank), formula)], x=ranked(x, rank))


def _softmax_backward(
    steps: Recorder, dy: Part, x: Part, is_log: bool, dim: Any, dtype: str
) -> Iterator[None]:
    dx = steps.output_like(x)
    yield
    dx, y, dy = (ranked(each, max(len(x.shape), 1)) for each in (dx, *steps.saved, dy))
    term, formula = ("dy", "dy - expf(y) * whole") if is_log else ("dy * y", "y * (dy - whole)")
    along(steps, [_axis(x, dim)], {"whole": total(term)}, [(dx, formula)], y=y, dy=dy)


_SOFTMAX = Operation(
    "softmax", "input", _softmax, _softmax_backward,
    unread=["input"], saves_result=True, autocast="wide",
)  # fmt: skip


def _name_of(dtype: Any) -> str:
    if dtype is None:
        return ""
    return str(dtype)[len("torch.") :] if str(dtype).startswith("torch.") else dtype_name(dtype)


def softmax(
    input: Any,
    dim: int | None = None,
    _stacklevel: int = 3,
    dtype: Any = None,
    *,
    out: Any = None,
    stream: StreamLike | None = None,
) -> Any:
    return apply(_SOFTMAX, (input,), (False, dim, _name_of(dtype)), out, stream)[0]


def log_softmax(
    input: Any,
    dim: int | None = None,
    _stacklevel: int = 3,
    dtype: Any = None,
    *,
    out: Any = None,
    stream: StreamLike | None = None,
) -> Any:
    return apply(_SOFTMAX, (input,), (True, dim, _name_of(dtype)), out, stream)[0]


class _Classes:
    """The terms that the loss and its gradient share."""

    def __init__(
        self, x: Part, target: Part, weight: Part | None, ignored: int, smoothing: float
    ) -> None:
        self.axis, rank = int(len(x.shape) > 1), len(x.shape)
        self.values: dict[str, Any] = {"x": x, "label": with_ones(target, self.axis, 1)}
        self.values["weight"] = ranked(with_ones(weight, 1, rank - self.axis - 1), rank) or 1.0
        self.values |= {"ignored": int(ignored), "smoothing": float(smoothing)}
        self.values["classes"] = x.shape[self.axis]
        self.stages: dict[str, Reduction | str] = {
            "is_class": "label != ignored && label >= 0 && label < classes",
            "own": f"is_class ? {'weight_at(label)' if weight else 1} : 0",
        }


def _loss(
    steps: Recorder,
    x: Part,
    target: Part,
    weight: Part | None,
    ignored: Any,
    reduction: Any,
    smoothing: Any,
) -> Iterator[None]:
    floating(input=x, weight=weight)
    require(x.shape, "input must have an axis of classes")
    if target.dtype in FLOATS:
        raise TypeError("target must hold class indices; probabilities are not implemented")
    of_type(target, "target", "int64", "int32", "uint8")
    axis = int(len(x.shape) > 1)
    if not (axis == 0 and target.shape == (1,)):
        of_shape(target, "target", x.shape[:axis] + x.shape[axis + 1 :])
    of_shape(weight, "weight", x.shape[axis : axis + 1])
    require(reduction in ("none", "mean", "sum"), 'reduction must be "none", "mean" or "sum"')
    target = target if axis else target.seen_as(())
    classes = _Classes(
        x, target, weight, integer(ignored, "ignore_index"), share(smoothing, "label_smoothing")
    )
    loss = steps.output(x.dtype, target.shape if reduction == "none" else ())
    rows = classes.values["label"].shape
    saved = steps.output("float32", (2, *rows)).items() if steps.is_saving else []
    counted = steps.output("float32", ()) if steps.is_saving and reduction == "mean" else None
    yield
    is_wrong = "label != ignored && (label < 0 || label >= classes)"
    if all(target.shape):
        message, values = (
            "target must be a class or ignore_index",
            {"ignored": ignored, "classes": x.shape[axis]},
        )
        refuse_where(
            steps, message, target.shape, is_wrong, unless_captured=True, label=target, **values
        )
    stages = classes.stages | {
        **_EXPONENTIALS,
        "shift": "logf(whole)",
        "hit": "is_class ? own * (shift - (x_at(label) - top)) : 0",
        "spread": total("weight * (shift - (x - top))") if smoothing else "0",
    }
    smoothed = "(1 - smoothing) * hit + smoothing * spread / length"
    formula = f"{is_wrong} ? infinity() * 0 : label == ignored ? 0 : {smoothed}"
    if reduction == "none":
        outputs = [(with_ones(loss, axis, 1), formula)]
    else:
        outputs = [(steps.scratch("float32", rows), each) for each in (formula, "own")]
    kept = zip(saved, ("top", "whole"), strict=False)
    along(steps, [axis], stages, [*outputs, *kept], **classes.values)
    if reduction != "none":
        (losses, _), (weights, _) = outputs
        results = [
            (loss, "whole / counted" if reduction == "mean" else "whole"),
            (counted, "counted"),
        ]
        sums = {"whole": total("losses"), "counted": total("weights")}
        results = [(ranked(part, len(rows)), each) for part, each in results]
        along(steps, range(len(rows)), sums, results, losses=losses, weights=weights)


def _loss_backward(
    steps: Recorder,
    dy: Part,
    x: Part,
    target: Part,
    weight: Part | None,
    ignored: int,
    reduction: str,
    smoothing: float,
) -> Iterator[None]:
    dx, rank = steps.output_like(x), len(x.shape)
    yield
    classes = _Classes(x, target if rank > 1 else target.seen_as(()), weight, ignored, smoothing)
    dy = with_ones(dy, classes.axis, 1) if reduction == "none" else ranked(dy, rank)
    values = classes.values | dict(zip(("top", "whole"), steps.saved[0].items(), strict=True))
    values["counted"] = ranked(steps.saved[1], rank) if reduction == "mean" else 1.0
    stages = classes.stages | {"weights": total("weight") if smoothing else "0"}
    stages["slope"] = "label == ignored ? 0 : dy / counted"
    stages |= {"of_label": "slope * (1 - smoothing) * own", "of_each": "slope * smoothing / length"}
    stages["factor"] = "(of_label + of_each * weights) / whole"
    formula = "quick_exp(x - top) * factor - (position == label ? of_label : 0)"
    formula += " - of_each * weight" * bool(smoothing)
    along(steps, [classes.axis], stages, [(dx, formula)], **values, dy=dy)


_LOSS = Operation(
    "cross_entropy", "input target weight", _loss, _loss_backward,
    required=2, differentiable=1, autocast="wide",
)  # fmt: skip


def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    *,
    out: Any = None,
    stream: StreamLike | None = None,
) -> Any:
    """`target` holds class indices. The call waits for its stream, to refuse one that is no class.

    In a captured graph it cannot wait, so such a target gives a loss of NaN.
    """
    if size_average is not None or reduce is not None:
        raise ValueError("size_average and reduce are not implemented; use reduction")
    settings = ignore_index, reduction, label_smoothing
    return apply(_LOSS, (input, target, weight), settings, out, stream)[0]
