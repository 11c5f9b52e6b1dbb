"""Convolutions and their transposes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..errors import Error
from ..runtime.arrays.streams import StreamLike
from ..runtime.launch.series import Part
from .activations import activate, before_activation, fusing, require_activation, saves_its_input
from .arguments import Sizes, broadcasts_to, each_axis, floating, integer, of_shape, require
from .convolvers import Geometry, Problem, convolve
from .operations import apply
from .recording import Recorder
from .views import PartT, by_channel, image_strides, is_channels_last, ranked, with_ones


class _Layer:
    """A checked layer, seen as a convolution of batches of images or volumes.

    A transposed one has the roles of `x` and `y` exchanged.
    """

    def __init__(
        self,
        x: Part,
        w: Part,
        rank: int,
        stride: Any,
        padding: Any,
        dilation: Any,
        groups: Any,
        extra: Any,
    ) -> None:
        require(
            len(x.shape) - rank in (1, 2),
            f"input must have {rank + 1} or {rank + 2} axes, not {len(x.shape)}",
        )
        require(len(w.shape) == rank + 2, f"weight must have {rank + 2} axes, not {len(w.shape)}")
        self._rank, self.is_transposed = rank, extra is not None
        groups, channels = integer(groups, "groups", 1), x.shape[-rank - 1]
        require(w.shape[0] % groups == 0, f"groups must divide the first size of weight {w.shape}")
        require(w.shape[0] and all(w.shape[2:]), f"weight must not be empty, as {w.shape} is")
        wanted, filters = (
            (w.shape[0], w.shape[1] * groups)
            if self.is_transposed
            else (w.shape[1] * groups, w.shape[0])
        )
        require(
            channels == wanted, f"input must have {wanted} channels for this weight, not {channels}"
        )
        strides, gaps = each_axis(stride, rank, "stride"), each_axis(dilation, rank, "dilation")
        reaches = [(size - 1) * gap for size, gap in zip(w.shape[2:], gaps, strict=True)]
        self._odd = [0] * rank  # zeros that only the far side of each axis gets
        if isinstance(padding, str):
            require(
                padding in ("same", "valid") and not self.is_transposed,
                f"padding cannot be {padding!r}",
            )
            require(padding == "valid" or {*strides} == {1}, 'padding="same" needs a stride of 1')
            totals = [each * (padding == "same") for each in reaches]
            padding, self._odd = [each // 2 for each in totals], [each % 2 for each in totals]
        pads = each_axis(padding, rank, "padding", 0)
        axes = [*zip(x.shape[-rank:], strides, pads, reaches, strict=True)]
        if self.is_transposed:
            more = each_axis(extra, rank, "output_padding", 0)
            fits = all(e < max(*pair) for e, *pair in zip(more, strides, gaps, strict=True))
            require(fits, "output_padding must be smaller than stride or dilation")
            sizes = [
                (n - 1) * s - 2 * p + r + 1 + e for (n, s, p, r), e in zip(axes, more, strict=True)
            ]
            self._odd = [each // step for each, step in zip(more, strides, strict=True)]
        else:
            sizes = [
                (n + 2 * p + e - r - 1) // s + 1
                for (n, s, p, r), e in zip(axes, self._odd, strict=True)
            ]
        require(min(sizes) > 0, f"weight {w.shape} must fit in the padded input {x.shape}")
        require(
            all(x.shape[-rank:]) or not all(x.shape[:-rank]),
            f"input must have pixels, not {x.shape}",
        )
        self.shape = (*x.shape[: -rank - 1], filters, *sizes)
        flat = (1,) * (rank == 1)
        self.geometry = Geometry(flat + strides, (0,) * len(flat) + pads, flat + gaps, groups)
        is_batched = len(x.shape) == rank + 2
        self.is_last = is_batched and (is_channels_last(x) or is_channels_last(w))

    def images(self, part: PartT) -> PartT:
        return with_ones(ranked(part, self._rank + 2), 2, self._rank == 1)

    def extended(self, steps: Recorder, x: Part) -> Part:
        """Scratch with room for the zeros on the far sides, or `x` itself if it needs none."""
        if not any(self._odd):
            return x
        sizes = (one + other for one, other in zip(x.shape[-self._rank :], self._odd, strict=True))
        shape = (*x.shape[: -self._rank], *sizes)
        return steps.scratch(x.dtype, shape, image_strides(shape, self.is_last))

    def padded(self, steps: Recorder, x: Part) -> Part:
        room = self.extended(steps, x := self.images(x))
        return x if room is x else steps.copy(room, x)

    def problem(self, written: str, input: Part, weight: Part, result: Part) -> Problem:
        first, last = "yx" if self.is_transposed else "xy"
        arrays = {first: input, "w": self.images(weight), last: result}
        return Problem(
            self.geometry, {"input": first, "weight": "w", "result": last}[written], arrays
        )


def _forward(
    steps: Recorder,
    x: Part,
    w: Part,
    bias: Part | None,
    add: Part | None,
    activation: Any,
    *settings: Any,
) -> Iterator[None]:
    floating(input=x, weight=w, bias=bias, add=add)
    require_activation(activation)
    layer = _Layer(x, w, *settings)
    of_shape(bias, "bias", (layer.shape[-settings[0] - 1],))
    broadcasts_to(add, "add", layer.shape)
    layout = x.dtype, layer.shape, image_strides(layer.shape, layer.is_last)
    y = layer.images(steps.output(*layout))
    z = layer.images(steps.output(*layout)) if saves_its_input(steps, activation) else y
    yield
    terms = {"add": layer.images(add), "bias": by_channel(bias, len(y.shape))}
    problem = layer.problem("result", layer.padded(steps, x), w, z)
    rest = activation if z is y else None
    if not _fuse(steps, problem, terms, rest):
        convolve(steps, problem)
        if rest or add or bias:
            activate(steps, z, rest, z=z, **terms)
    if z is not y:
        activate(steps, y, activation, z=z)


def _fuse(steps: Recorder, problem: Problem, terms: dict[str, Any], activation: str | None) -> bool:
    """cuDNN has tuned kernels for a bias, a residual and ReLU on channels-last images.

    With groups they are up to nine times as slow as the convolution alone.
    """
    y, add, bias = problem.arrays["y"], terms["add"], terms["bias"]
    is_known = problem.written == "y" and bias and activation in (None, "relu")
    fits = is_channels_last(y) and (add is None or add.layout == y.layout)
    is_quick = steps.backend.is_cuda and problem.geometry.groups == 1
    if is_quick and is_known and fits and all(problem.arrays["x"].shape):
        arrays = problem.arrays | {name: each for name, each in terms.items() if each}
        with suppress(Error, ValueError):
            convolve(
                steps, problem._replace(arrays=arrays, has_relu=bool(activation)), is_exact=True
            )
            return True
    return False


def _backward(
    steps: Recorder,
    dy: Part,
    x: Part,
    w: Part,
    bias: Part | None,
    add: Part | None,
    activation: Any,
    *settings: Any,
) -> Iterator[None]:
    (dx, dw, dbias, dadd), layer = steps.gradients(x, w, bias, add), _Layer(x, w, *settings)
    yield
    dy = layer.images(before_activation(steps, dy, activation, dadd))
    steps.sum_into(by_channel(dbias, len(dy.shape)), dy)
    if dx := layer.images(dx):
        convolve(steps, layer.problem("input", room := layer.extended(steps, dx), w, dy))
        if room is not dx:
            steps.copy(dx, room)
    if dw:
        convolve(steps, layer.problem("weight", layer.padded(steps, x), dw, dy))


_CONVOLUTION, _RECTIFIED = fusing(
    "convolution", "input weight bias add", _forward, _backward,
    required=2, unread=["bias", "add"], autocast="narrow", uses_library_on=("cuda", "rocm"),
)  # fmt: skip


class _Convolution:
    def __init__(self, rank: int) -> None:
        self._rank = rank

    def conv(
        self,
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        *,
        add: Any = None,
        activation: str | None = None,
        out: Any = None,
        stream: StreamLike | None = None,
        autotune: bool = False,
    ) -> Any:
        """Compute `activation(convolution(input, weight) + bias + add)`."""
        settings = activation, self._rank, stride, padding, dilation, groups, None
        operation = _RECTIFIED if activation == "relu" else _CONVOLUTION
        return apply(operation, (input, weight, bias, add), settings, out, stream, autotune)[0]

    def conv_transpose(
        self,
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        dilation: Sizes = 1,
        *,
        add: Any = None,
        activation: str | None = None,
        out: Any = None,
        stream: StreamLike | None = None,
        autotune: bool = False,
    ) -> Any:
        """Compute `activation(transposed_convolution(input, weight) + bias + add)`."""
        require(output_padding is not None, "output_padding must be one number or several")
        settings = activation, self._rank, stride, padding, dilation, groups, output_padding
        operation = _RECTIFIED if activation == "relu" else _CONVOLUTION
        return apply(operation, (input, weight, bias, add), settings, out, stream, autotune)[0]


# Python enters a method more quickly than an object's `__call__`.
conv1d, conv2d, conv3d = (_Convolution(rank).conv for rank in (1, 2, 3))
conv_transpose1d, conv_transpose2d, conv_transpose3d = (
    _Convolution(rank).conv_transpose for rank in (1, 2, 3)
)
