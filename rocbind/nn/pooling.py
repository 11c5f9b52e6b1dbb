"""Max, average and adaptive average pooling."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from ..kernels.elements import compute
from ..kernels.rows import along
from ..kernels.stages import total
from ..kernels.windows import Windows, pool
from ..runtime.arrays.streams import StreamLike
from ..runtime.launch.series import Part
from .arguments import Sizes, each_axis, flag, floating, integer, require
from .operations import Operation, apply
from .recording import Recorder
from .views import image_strides, is_channels_last, ranked


def _sliding(
    sizes: Sequence[int], is_max: bool, kernel_size: Any, stride: Any, padding: Any, *rest: Any
) -> tuple[Windows, list[int]]:
    dilation, ceil_mode, counts_padding, divisor = rest
    rank, pooled = len(sizes), []
    window = each_axis(kernel_size, rank, "kernel_size")
    windows = Windows(
        window,
        window if stride is None or stride in ((), []) else each_axis(stride, rank, "stride"),
        each_axis(padding, rank, "padding", 0),
        each_axis(dilation, rank, "dilation"),
        is_max,
        0 if divisor is None else integer(divisor, "divisor_override"),
        flag(counts_padding, "count_include_pad"),
    )
    require(divisor != 0, "divisor_override must not be 0")
    for size, width, step, pad, gap in zip(sizes, *windows[:4], strict=True):
        require(2 * pad <= width, "padding must be at most half of kernel_size")
        spare = size + 2 * pad - (width - 1) * gap - 1 + (step - 1) * flag(ceil_mode, "ceil_mode")
        # The last window must start inside the input or its left padding.
        pooled.append(spare // step + (not ceil_mode or spare // step * step < size + pad))
    require(min(pooled) > 0, f"kernel_size must fit in the padded input of {tuple(sizes)}")
    return windows, pooled


def _adaptive(sizes: Sequence[int], output_size: Any) -> tuple[Windows, list[int]]:
    rank = len(sizes)
    wanted = output_size if isinstance(output_size, list | tuple) else [output_size] * rank
    require(len(wanted) == rank, f"output_size must be one number or {rank}")
    pairs = zip(sizes, wanted, strict=True)
    pooled = [size if each is None else integer(each, "output_size", 0) for size, each in pairs]
    return Windows([0] * rank, [0] * rank, [0] * rank, [1] * rank), pooled


def _windows_of(x: Part, rank: int, *settings: Any) -> tuple[Windows, list[int]]:
    shape = x.shape
    require(
        len(shape) - rank in (1, 2),
        f"input must have {rank + 1} or {rank + 2} axes, not {len(shape)}",
    )
    is_adaptive = len(settings) == 1
    require(
        all(shape[-rank - (not is_adaptive) :]),
        f"only the batch of input may be empty, not {shape}",
    )
    return (_adaptive if is_adaptive else _sliding)(shape[-rank:], *settings)


def _is_global(windows: Windows, pooled: Sequence[int]) -> bool:
    return not any(windows.strides) and {*pooled} == {1}


def _forward(
    steps: Recorder, x: Part, rank: int, has_indices: Any, *settings: Any
) -> Iterator[None]:
    floating(input=x)
    windows, pooled = _windows_of(x, rank, *settings)
    shape = (*x.shape[:-rank], *pooled)
    strides = image_strides(shape, len(shape) == rank + 2 and is_channels_last(x))
    y, indices = steps.output(x.dtype, shape, strides), None
    if has_indices or (windows.is_max and steps.is_saving):
        is_wide = has_indices or prod(x.shape[-rank:]) >= 1 << 31
        indices = steps.output("int64" if is_wide else "int32", shape, strides)
    yield
    x, y = ranked(x, rank + 2), ranked(y, rank + 2)
    if _is_global(windows, pooled):
        along(steps, range(2, rank + 2), {"whole": total("x")}, [(y, "whole / length")], x=x)
    else:
        pool(steps, windows, x, y, ranked(indices, rank + 2))


def _backward(
    steps: Recorder, dy: Part, x: Part, rank: int, _: Any, *settings: Any
) -> Iterator[None]:
    dx = steps.output_like(x)
    yield
    windows, pooled = _windows_of(x, rank, *settings)
    if _is_global(windows, pooled):
        compute(steps, dx, "dy * share", dy=dy, share=1 / prod(x.shape[-rank:]))
    else:
        arrays = [ranked(each, rank + 2) for each in (dy, dx, *steps.saved)]
        pool(steps, windows, *arrays, is_backward=True)


_POOLING = Operation("pooling", "input", _forward, _backward, unread=["input"])


class _Pooling:
    def __init__(self, rank: int) -> None:
        self._rank = rank


class _Max(_Pooling):
    def __call__(
        self,
        input: Any,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
        *,
        out: Any = None,
        stream: StreamLike | None = None,
    ) -> Any:
        settings = True, kernel_size, stride, padding, dilation, ceil_mode, False, None
        found = apply(_POOLING, (input,), (self._rank, return_indices, *settings), out, stream)
        return (found[0], found[1]) if return_indices else found[0]


class _Average(_Pooling):
    def __call__(
        self,
        input: Any,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        *,
        out: Any = None,
        stream: StreamLike | None = None,
    ) -> Any:
        settings = kernel_size, stride, padding, 1, ceil_mode, count_include_pad, divisor_override
        return apply(_POOLING, (input,), (self._rank, False, False, *settings), out, stream)[0]


class _Adaptive(_Pooling):
    def __call__(
        self,
        input: Any,
        output_size: int | Sequence[int | None],
        *,
        out: Any = None,
        stream: StreamLike | None = None,
    ) -> Any:
        return apply(_POOLING, (input,), (self._rank, False, output_size), out, stream)[0]


max_pool1d, max_pool2d, max_pool3d = map(_Max, (1, 2, 3))
avg_pool1d, avg_pool2d, avg_pool3d = map(_Average, (1, 2, 3))
adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d = map(_Adaptive, (1, 2, 3))
