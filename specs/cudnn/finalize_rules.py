"""What a backend descriptor needs before cuDNN finalizes it."""

from __future__ import annotations

from ctypes import byref, c_double, c_float, create_string_buffer
from math import prod
from typing import TYPE_CHECKING

from rocbind.runtime.packages import given_value, parts_of, require

from . import BackendAttributeName, BackendAttributeType, DataType, ResampleMode, raw
from . import BackendDescriptorType as Type
from ._backend_rules import graph_of, uses_of

if TYPE_CHECKING:
    from . import BackendDescriptor

_CONVOLUTIONS = {
    Type.OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR: "operation_convolution_forward",
    Type.OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR: "operation_convolution_bwd_data",
    Type.OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR: "operation_convolution_bwd_filter",
}
# cuDNN crashes without these.
_NEEDED = {
    Type.ENGINECFG_DESCRIPTOR: ["enginecfg_engine"],
    Type.EXECUTION_PLAN_DESCRIPTOR: ["execution_plan_engine_config"],
    **{kind: [f"{name}_alpha", f"{name}_beta"] for kind, name in _CONVOLUTIONS.items()},
}
_SCALARS = "alpha", "beta", "alpha1", "alpha2"
_POOLING_ENGINE, _POINTWISE_ENGINE = 3, 1  # their indices, for graphs of those kinds
_ON_IMAGES = {
    *_CONVOLUTIONS,
    Type.OPERATION_RESAMPLE_FWD_DESCRIPTOR,
    Type.OPERATION_RESAMPLE_BWD_DESCRIPTOR,
}
_ELEMENTWISE = {Type.OPERATION_POINTWISE_DESCRIPTOR, Type.OPERATION_REDUCTION_DESCRIPTOR}


def made_ready(descriptor: BackendDescriptor) -> bool:
    for name in _NEEDED.get(descriptor._variant, ()):
        require(
            given_value(descriptor, name) is not None, f"{name} must be set before it is finalized"
        )
    if descriptor._variant == Type.OPERATION_RESAMPLE_BWD_DESCRIPTOR:
        _require_indices(descriptor)
    elif descriptor._variant == Type.EXECUTION_PLAN_DESCRIPTOR:
        parts = dict(parts_of(descriptor))
        _require_right_engine(parts["execution_plan_engine_config"])
        if "execution_plan_kernel_cache" in parts:
            _require_cacheable(graph_of(descriptor))
    elif descriptor._variant in _CONVOLUTIONS:
        _retype_scalars(descriptor, _CONVOLUTIONS[descriptor._variant], "convolution_comp_type")
    elif descriptor._variant == Type.OPERATION_POINTWISE_DESCRIPTOR:
        _retype_scalars(descriptor, "operation_pointwise", "pointwise_math_prec")
    return True


def _require_indices(operation: BackendDescriptor) -> None:
    given = {name.removeprefix("operation_resample_bwd_"): e for name, e in parts_of(operation)}
    settings = given.pop("desc", None)
    if settings and "idxdesc" not in given:
        is_last = any(each.tensor_strides[1:2] == (1,) for each in given.values())
        message = "The gradient of max pooling needs the indices, unless the channels come first"
        require(
            not (is_last and given_value(settings, "resample_mode") == ResampleMode.MAXPOOL),
            message,
        )


def _require_right_engine(configuration: BackendDescriptor) -> None:
    """Refuse the engines that 9.19 has been seen to get wrong."""
    if (graph := graph_of(configuration)) is None:
        return
    index, kinds = (
        configuration.enginecfg_engine.engine_global_index,
        {e._variant for _, e in parts_of(graph)},
    )
    tensors = [each.tensor for each in uses_of(graph)]
    if index == _POOLING_ENGINE and Type.OPERATION_RESAMPLE_FWD_DESCRIPTOR in kinds:
        is_narrow = any(each.tensor_data_type == DataType.BFLOAT16 for each in tensors)
        require(not is_narrow, "This engine pools bfloat16 wrongly; take the next one")
    is_on_images = not kinds.isdisjoint(_ON_IMAGES)
    if is_on_images or (index == _POINTWISE_ENGINE and kinds <= _ELEMENTWISE):
        for _, operation in parts_of(graph):
            if operation._variant == Type.OPERATION_POINTWISE_DESCRIPTOR:
                _require_plain_broadcast([e.tensor.tensor_dimensions for e in uses_of(operation)])


def _require_cacheable(graph: BackendDescriptor | None) -> None:
    """9.19 gives attention the cached kernel of another length, which then reads other places."""
    kinds = [each._variant for _, each in parts_of(graph)] if graph else []
    is_attention = kinds.count(Type.OPERATION_MATMUL_DESCRIPTOR) > 1
    require(not is_attention, "A kernel cache gives attention wrong results; plan without one")


def _require_plain_broadcast(shapes: list[tuple[int, ...]]) -> None:
    whole = max(shapes, key=prod)
    by_channel = (1, whole[1], *[1] * (len(whole) - 2)) if len(whole) > 3 else whole
    is_right = all(each in (whole, by_channel) or prod(each) == 1 for each in shapes)
    require(is_right, "This engine broadcasts rightly only a number, or the channels of images")


def _retype_scalars(operation: BackendDescriptor, prefix: str, precision: str) -> None:
    """cuDNN takes a float or a double, but reads its bytes as the type that it computes in."""
    is_double = any(
        given_value(each, precision) == DataType.DOUBLE for _, each in parts_of(operation)
    )
    tag, ctype = ("DOUBLE", c_double) if is_double else ("FLOAT", c_float)
    for name in (f"{prefix}_{each}" for each in _SCALARS):
        if (number := given_value(operation, name)) is not None:
            value = ctype(number)
            key, kind = BackendAttributeName[name.upper()], BackendAttributeType[tag]
            raw.cudnnBackendSetAttribute.check(
                operation, key._to_c(), kind._to_c(), 1, byref(value)
            )


def without_reason(graph: BackendDescriptor | None) -> BackendDescriptor | None:
    """Clear the reasons of the engines that a search has skipped. An error would repeat them."""
    raw.cudnnGetLastErrorString(create_string_buffer(1), 1)
    return graph
