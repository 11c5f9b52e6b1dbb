"""What the tensors of a convolution must look like, which MIOpen leaves unchecked."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from rocbind.runtime.packages import Layout, layout_of, packed, require, tidy_strides

from . import ConvolutionMode, TensorDescriptor

if TYPE_CHECKING:
    from . import ConvolutionDescriptor

Shape = tuple[int, ...]


class Geometry(NamedTuple):
    transposed: bool
    groups: int
    axes: tuple[tuple[int, int, int], ...]  # the pad, stride and dilation of each spatial one


def geometry_of(mode: int, groups: int, pads: Shape, strides: Shape, dilations: Shape) -> Geometry:
    axes = tuple(zip(pads, strides, dilations, strict=True))
    return Geometry(mode == ConvolutionMode.TRANSPOSE, groups, axes)


def lies(tensor: TensorDescriptor) -> Layout:
    """How a tensor lies in memory, as a value that outlasts its descriptor."""
    require(not tensor._vectorized, "A vectorized layout cannot be used here", tensor=tensor)
    return layout_of(tensor._dtype, tensor._shape, tensor._strides)


def described(layout: Layout) -> TensorDescriptor:
    return TensorDescriptor._of_shape_(layout.dtype, layout.shape, layout.strides)


def per_channel(shape: Sequence[int]) -> tuple[int, ...]:
    """The shape of one value for each channel of a tensor of this shape."""
    return 1, *shape[1:2], *[1] * len(shape[2:])


def usual_strides(shape: Shape, channels_last: bool) -> Shape:
    """Kernels go astray unless the axes of size 1 have these strides too."""
    moved = packed((shape[0], *shape[2:], *shape[1:2]))
    return (moved[0], 1, *moved[1:-1]) if channels_last else packed(shape)


def as_laid(tensor: TensorDescriptor, channels_last: bool) -> TensorDescriptor:
    """The same tensor, with its usual strides."""
    strides = usual_strides(tensor._shape, channels_last)
    if tensor._layout.strides == strides and not tensor._vectorized:
        return tensor
    message = "The tensors must all be contiguous, or all be channels-last with no gaps"
    require(lies(tensor).strides == tidy_strides(tensor._shape, strides), message, tensor=tensor)
    message = "A tensor with a cast type needs the usual strides on its axes of size 1"
    require(not tensor._cast, message, tensor=tensor)
    return TensorDescriptor._of_shape_(tensor._dtype, tensor._shape, strides)


def as_read(tensor: TensorDescriptor, *others: TensorDescriptor) -> TensorDescriptor:
    """One of a convolution's three tensors, with the strides that its kernels expect."""
    return as_laid(tensor, not all(each._contiguous for each in (tensor, *others)))


def convolved_sizes(geometry: Geometry, shape: Shape, w_shape: Shape) -> Shape:
    """The spatial sizes that a plain convolution gives; under 1 where `w` is too large."""
    axes = zip(geometry.axes, shape[2:], w_shape[2:], strict=False)
    return tuple(
        (size + 2 * pad - dilation * (width - 1) - 1) // stride + 1
        for (pad, stride, dilation), size, width in axes
    )


def output_channels(geometry: Geometry, x: Layout, w: Layout) -> int:
    """The channels of the output, once `w` is known to suit `x`."""
    transposed, groups, axes = geometry
    message = "x and w need two dimensions more than the convolution has"
    require(len(x.shape) == len(w.shape) == len(axes) + 2, message, x=x, w=w, spatial_dim=len(axes))
    message = "The group count must divide the first size of w"
    require(w.shape[0] % groups == 0, message, w=w, groups=groups)
    channels = w.shape[0] if transposed else w.shape[1] * groups
    require(x.shape[1] == channels, "w must match the channels of x", x=x, w=w, groups=groups)
    has_room = transposed or min(convolved_sizes(geometry, x.shape, w.shape)) > 0
    require(has_room, "w must be no larger than x with its padding", x=x, w=w)
    return w.shape[1] * groups if transposed else w.shape[0]


def is_output_shape(geometry: Geometry, x: Layout, w: Layout, shape: tuple[int, ...]) -> bool:
    """A transposed convolution has several, which differ in their output padding."""
    large, small = (shape, x.shape) if geometry.transposed else (x.shape, shape)
    return (
        shape[:2] == (x.shape[0], output_channels(geometry, x, w))
        and len(shape) == len(x.shape)
        and convolved_sizes(geometry, large, w.shape) == small[2:]
    )


@lru_cache(maxsize=1024)
def convolves(geometry: Geometry, x: Layout, w: Layout, y: Layout) -> bool:
    """Refuse tensors that a kernel would misread."""
    given = {"x": x, "w": w, "y": y}
    require(len(geometry.axes) in (2, 3), "MIOpen convolves over 2 or 3 dimensions")
    message = "y must have the shape that x and w give"
    require(is_output_shape(geometry, x, w, y.shape), message, **given)
    is_typed = (
        x.dtype == w.dtype == y.dtype
        or ("float8" in x.dtype + y.dtype and "float8" in w.dtype)
        or (x.dtype == w.dtype == "int8" and y.dtype in ("int32", "float32"))
    )
    require(is_typed, "x, w and y must have one type, but int8 may give int32 or float32", **given)
    # Only the naive kernels read strides, and MIOpen chooses a kernel without regard to gaps.
    is_laid = all(each.contiguous for each in (x, w, y)) or all(
        each.strides == tidy_strides(each.shape, usual_strides(each.shape, True))
        for each in (x, w, y)
    )
    message = "x, w and y must all be contiguous, or all be channels-last with no gaps"
    require(is_laid, message, **given)
    return True


def fits(
    conv: ConvolutionDescriptor, x: TensorDescriptor, w: TensorDescriptor, y: TensorDescriptor
) -> bool:
    return convolves(conv._geometry, lies(x), lies(w), lies(y))


def solvers_of(solutions: Sequence[Any], algo: int) -> tuple[int, ...]:
    """The fastest first. Many never compare the size of the workspace with what they need."""
    return tuple(each.solution_id for each in solutions if each.algorithm == algo)


def is_listed(solutions: Sequence[Any], solution_id: int) -> bool:
    return any(each.solution_id == solution_id for each in solutions)
