"""Which tensors a graph reads and writes, and what a variant pack must hold for them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from rocbind.runtime.packages import (
    HostNumber,
    Memory,
    buffer_of,
    buffers_of,
    ceil_div,
    parts_of,
    require,
    size_in_bytes,
    span,
)

from . import BackendDescriptorType as Type
from . import BackendNormFwdPhase, DataType
from ._core_enums import ELEMENT_TYPES

if TYPE_CHECKING:
    from . import BackendDescriptor

WORKSPACE_ALIGNMENT = 128
CONVOLUTION_ALIGNMENT = 16  # some engines fault on less, whatever a tensor declares

# The ends of the names of the attributes that hold an operation's outputs. For most it is `ydesc`.
_OUTPUTS = {
    Type.OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR: "y",
    Type.OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR: "dx",
    Type.OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR: "dw",
    Type.OPERATION_GEN_STATS_DESCRIPTOR: "sumdesc|sqsumdesc",
    Type.OPERATION_MATMUL_DESCRIPTOR: "cdesc",
    Type.OPERATION_BN_FINALIZE_STATISTICS_DESCRIPTOR: "(updated|saved|eq)_.*",
    Type.OPERATION_BN_BWD_WEIGHTS_DESCRIPTOR: "(dbn|eq)_.*",
    Type.OPERATION_RESAMPLE_FWD_DESCRIPTOR: "ydesc|idxdesc",
    Type.OPERATION_RESAMPLE_BWD_DESCRIPTOR: "dxdesc",
    Type.OPERATION_CONCAT_DESCRIPTOR: "output_desc",
    Type.OPERATION_SIGNAL_DESCRIPTOR: "ydesc|flagdesc",
    Type.OPERATION_NORM_FORWARD_DESCRIPTOR: "ydesc|output_.*|peer_.*",
    Type.OPERATION_NORM_BACKWARD_DESCRIPTOR: "dxdesc|dscale_desc|dbias_desc|peer_.*",
    Type.OPERATION_BLOCK_SCALE_QUANTIZE_DESCRIPTOR: "ydesc|scale_desc",
    Type.OPERATION_SDPA_FWD_DESCRIPTOR: "fwd_odesc|statsdesc|rng_dump_desc|amax_.*",
    Type.OPERATION_SDPA_BWD_DESCRIPTOR: "d[qkv]desc|dsink_desc|dbias_desc",
    Type.OPERATION_MOE_GROUPED_MATMUL_DESCRIPTOR: "output_desc",
    Type.OPERATION_MOE_GROUPED_MATMUL_BWD_DESCRIPTOR: "dweight_desc",
    Type.OPERATION_SOFTMAX_DESCRIPTOR: "ydesc|stats_desc|max_desc|sum_exp_desc",
    Type.OPERATION_ROPE_BWD_DESCRIPTOR: "dxdesc",
}


class Use(NamedTuple):
    tensor: BackendDescriptor
    writes: bool


def graph_of(part: BackendDescriptor) -> BackendDescriptor | None:
    """The graph that heuristics, an engine, a configuration or a plan is for."""
    if part._variant == Type.OPERATIONGRAPH_DESCRIPTOR:
        return part
    leading = (each for _, each in parts_of(part) if each._variant != Type.KERNEL_CACHE_DESCRIPTOR)
    found: BackendDescriptor | None = part._found_for
    return found or next(filter(None, map(graph_of, leading)), None)


def _is_output(operation: BackendDescriptor, attribute: str, given: set[str]) -> bool:
    ends = _OUTPUTS.get(operation._variant, "ydesc")
    if "operation_pointwise_dxdesc" in given:
        ends = "dxdesc"
    elif operation._variant == Type.OPERATION_NORM_FORWARD_DESCRIPTOR:
        is_training = operation.operation_norm_fwd_phase == BackendNormFwdPhase.TRAINING
        ends += "|fwd_mean_desc|inv_variance_desc" * is_training
    return bool(re.search(f"_({ends})$", attribute))


def uses_of(part: BackendDescriptor) -> Iterator[Use]:
    """Every tensor of a graph or of an operation, those of its subgraphs too."""
    given = parts_of(part)
    for attribute, each in given:
        if each._variant == Type.TENSOR_DESCRIPTOR:
            yield Use(each, _is_output(part, attribute, {name for name, _ in given}))
        yield from uses_of(each)


def are_plan_and_pack(plan: BackendDescriptor, pack: BackendDescriptor) -> bool:
    is_plan = plan._variant == Type.EXECUTION_PLAN_DESCRIPTOR and plan._sealed
    require(is_plan, "This BackendDescriptor must be a finalized EXECUTION_PLAN_DESCRIPTOR")
    is_pack = pack._variant == Type.VARIANT_PACK_DESCRIPTOR and pack._sealed
    require(is_pack, "variant_pack must be a finalized VARIANT_PACK_DESCRIPTOR")
    return True


def checked_outputs(plan: BackendDescriptor, pack: BackendDescriptor) -> set[tuple[str, int]]:
    """The places of the buffers that the plan writes. A pack that does not fit it is refused."""
    are_plan_and_pack(plan, pack)
    if needed := plan.execution_plan_workspace_size:
        workspace = buffer_of(pack, "variant_pack_workspace")
        message = "variant_pack must have the workspace that the plan needs"
        require(workspace.holds(needed), message, execution_plan_workspace_size=needed)
        workspace.require(alignment=WORKSPACE_ALIGNMENT)
    slot, ids, written = "variant_pack_data_pointers", pack.variant_pack_unique_ids, set()
    given = buffers_of(pack, slot)
    require(len({*ids}) == len(ids) == len(given), "variant_pack must have each id once")
    convolves = any("CONVOLUTION" in each._variant.name for _, each in parts_of(plan._graph))
    for tensor, writes in uses_of(plan._graph):
        if not tensor.tensor_is_virtual:
            unique_id = tensor.tensor_unique_id
            message = "variant_pack must have a buffer for each tensor that is not virtual"
            require(unique_id in ids, message, unique_id=unique_id)
            buffer, name = given[ids.index(unique_id)], f"variant_pack's tensor {unique_id}"
            _require_fit(tensor, buffer, name, CONVOLUTION_ALIGNMENT if convolves else 1)
            written |= {(slot, ids.index(unique_id))} if writes else set()
    return written


def _require_fit(tensor: BackendDescriptor, buffer: Memory, name: str, alignment: int) -> None:
    shape, strides = tensor.tensor_dimensions, tensor.tensor_strides
    count, is_bits = span(shape, strides), tensor.tensor_data_type == DataType.BOOLEAN
    dtype = "uint8" if is_bits else ELEMENT_TYPES.dtype(tensor.tensor_data_type)
    if tensor.tensor_is_by_value:
        is_number = isinstance(buffer, HostNumber) and buffer.dtype == dtype and count == 1
        require(is_number, f"{name} is by value, so it takes a NumPy scalar of {dtype}")
        return
    require(not isinstance(buffer, HostNumber), f"{name} takes a device array, not a number")
    count *= tensor.tensor_vector_count
    nbytes = ceil_div(count, 8) if is_bits else size_in_bytes(count, dtype)
    found, alignment = buffer.layout, max(alignment, tensor.tensor_byte_alignment)
    require(buffer.holds(nbytes, dtype), f"{name} needs {nbytes} bytes of {dtype}", it=found)
    require(buffer.aligned_to(alignment), f"{name} must be aligned to {alignment} bytes")
    if found is not None and found.shape == shape:
        message = f"{name} has strides {strides}, and so must an array of its shape"
        axes = zip(shape, strides, found.strides, strict=True)
        require(all(size == 1 or one == other for size, one, other in axes), message, it=found)
