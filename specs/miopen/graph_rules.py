"""What MIOpen's engines need of a graph, and do not check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocbind.runtime.packages import buffers_of, require

from . import BackendDescriptorType as Type
from . import ConvolutionMode
from ._convolution_rules import convolved_sizes, geometry_of
from ._core_enums import ELEMENT_TYPES

if TYPE_CHECKING:
    from . import BackendDescriptor

# The start of the names of each operation's attributes, and the ends of those for its tensors.
_OPERANDS = {
    Type.OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR: "convolution_forward x w y",
    Type.OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR: "convolution_bwd_data dy w dx",
    Type.OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR: "convolution_bwd_filter x dy dw",
    Type.OPERATION_MATMUL_DESCRIPTOR: "matmul adesc bdesc cdesc",
    Type.OPERATION_REDUCTION_DESCRIPTOR: "reduction xdesc ydesc",
    Type.OPERATION_RESHAPE_DESCRIPTOR: "reshape xdesc ydesc",
    Type.OPERATION_RNG_DESCRIPTOR: "rng seed offset_desc ydesc",
}
_POINTWISE = "pointwise xdesc bdesc tdesc ydesc dydesc dxdesc"


def operands_of(operation: BackendDescriptor) -> tuple[BackendDescriptor, ...]:
    """Its inputs, then its one output."""
    start, *ends = _OPERANDS.get(operation._variant, _POINTWISE).split()
    return tuple(filter(None, (getattr(operation, f"operation_{start}_{end}") for end in ends)))


def are_in_order(operations: Sequence[BackendDescriptor]) -> bool:
    outputs = [each._outputs[0].tensor_unique_id for each in operations]
    return not any(
        tensor.tensor_unique_id in outputs[index:]
        for index, each in enumerate(operations)
        for tensor in each._inputs
    )


def fits_graph(graph: BackendDescriptor, variant_pack: BackendDescriptor) -> bool:
    """Refuse a variant pack that the graph's kernels would read or write past."""
    ids = variant_pack.variant_pack_unique_ids
    is_whole = all(e.tensor_is_virtual or e.tensor_unique_id in ids for e in graph._tensors)
    require(is_whole, "variant_pack must have a buffer for each tensor that is not virtual")
    message = "Each buffer of variant_pack must have its tensor's type, and enough bytes"
    given = zip(ids, buffers_of(variant_pack, "variant_pack_data_pointers"), strict=False)
    for unique_id, buffer in given:
        for tensor in (each for each in graph._tensors if each.tensor_unique_id == unique_id):
            dtype = ELEMENT_TYPES.dtype(tensor.tensor_data_type)
            require(buffer.holds(tensor._nbytes, dtype), message, unique_id=unique_id)
    for each in graph.operationgraph_ops:
        if each._variant == Type.OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR:
            _require_fused(graph, _convolved(each))
    return True


def _convolved(operation: BackendDescriptor) -> tuple[int, ...]:
    """The shape of the output."""
    conv = operation.operation_convolution_forward_conv_desc
    mode, beta = conv.convolution_conv_mode, operation.operation_convolution_forward_beta
    message = "The convolution's mode must be CONVOLUTION, and its beta 0"
    require(mode == ConvolutionMode.CONVOLUTION and beta == 0, message)
    x, w, y = (each.tensor_dimensions for each in operation._operands)
    axes = (
        conv.convolution_pre_paddings,
        conv.convolution_filter_strides,
        conv.convolution_dilations,
    )
    shape = (x[0], w[0], *convolved_sizes(geometry_of(mode, 1, *axes), x, w))
    message = "The convolution's y must have the shape that pre_paddings on both sides give"
    is_ranked = len(x) == len(w) == conv.convolution_spatial_dims + 2
    require(is_ranked and y == shape, message, x=x, w=w, y=y)
    return shape


def _require_fused(graph: BackendDescriptor, y: tuple[int, ...]) -> None:
    """Refuse what the one engine for convolutions would ignore or misread."""
    operations = graph.operationgraph_ops
    passed = [each._outputs[0].tensor_unique_id for each in operations[:-1]]
    require(
        all(each.tensor_is_virtual == (each.tensor_unique_id in passed) for each in graph._tensors),
        "A tensor must be virtual exactly when it passes between two operations",
    )
    steps = [each for each in operations if each._variant == Type.OPERATION_POINTWISE_DESCRIPTOR]
    added = [tensor for each in steps if len(each._inputs) == 2 for tensor in each._inputs]
    addends, bias = [e for e in added if not e.tensor_is_virtual], (1, y[1], *[1] * len(y[2:]))
    require(
        sorted(each.tensor_dimensions for each in addends) == sorted([bias, y])
        and steps[-1]._outputs[0].tensor_strides in [each.tensor_strides for each in addends],
        "The two addends must be a bias of (1, K, 1, ...), and a tensor laid out like the output",
    )
    message = "Only the convolution and the full-size addend can have an alpha other than 1"
    for each in steps:
        alphas = each.operation_pointwise_alpha1, each.operation_pointwise_alpha2
        for tensor, alpha in zip(each._inputs, alphas, strict=False):
            is_addend = tensor.tensor_dimensions == y and not tensor.tensor_is_virtual
            require(alpha == 1 or is_addend, message)
    relu = steps[-1].operation_pointwise_pw_descriptor
    is_plain = relu.pointwise_relu_lower_clip == relu.pointwise_relu_lower_clip_slope == 0
    message = "The ReLU cannot be clipped or leaky"
    require(is_plain and relu.pointwise_relu_upper_clip > 3.4e38, message)
