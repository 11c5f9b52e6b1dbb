"""The two graphs for which MIOpen has an attention engine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rocbind.runtime.packages import packed, require, steps

from . import BackendDescriptorType as Type
from . import DataType, ReduceTensorOp, RngDistribution

if TYPE_CHECKING:
    from . import BackendDescriptor

# Each is an operation, its inputs and its output. A number is a virtual tensor.
_FORWARD = """
    matmul q k 1, identity 1 2, mul 2 descale_q 3, mul 3 descale_k 4, max 4 m, sub 4 m 6, exp 6 7,
    sum 7 8, reciprocal 8 z, mul 7 z 10, max 10 amax_s, rng seed offset 12, mul 10 12 13,
    mul 13 rate 14, mul 14 scale_s 15, matmul 15 v 16, mul 16 descale_s 17, mul 17 descale_v 18,
    max 18 amax_o, mul 18 scale_o o
"""
_BACKWARD = """
    transpose k 1, matmul q 1 2, identity 2 3, mul 3 descale_q 4, mul 4 descale_k 5, sub 5 m 6,
    exp 6 7, mul 7 z 8, rng seed offset 9, mul 8 9 10, mul 10 rate 11, mul 11 scale_s 12,
    transpose 12 13, matmul 13 do 14, mul 14 descale_s 15, mul 15 descale_do 16, max 16 amax_dv,
    mul 16 scale_dv dv, transpose v 19, matmul do 19 20, mul 20 descale_do 21, mul 21 descale_v 22,
    mul 22 9 23, mul 23 rate 24, mul do descale_do 25, mul o descale_o 26, mul 25 26 27,
    mul 27 rate 28, sum 28 29, sub 24 29 30, identity 30 31, mul 31 11 32, max 32 amax_ds,
    mul 32 scale_ds 34, matmul 34 k 35, mul 35 descale_ds 36, mul 36 descale_k 37, max 37 amax_dq,
    mul 37 scale_dq dq, transpose 34 40, matmul 40 q 41, mul 41 descale_ds 42, mul 42 descale_q 43,
    max 43 amax_dk, mul 43 scale_dk dk
"""
FORWARD, BACKWARD = ([row.split() for row in text.split(",")] for text in (_FORWARD, _BACKWARD))


def attention_of(operations: Sequence[BackendDescriptor]) -> Any:
    """The shape and scale of a graph's attention; None unless MIOpen might take it for that.

    The engines find each tensor by its place in the graph, and take every size from k.
    """
    pattern = {len(FORWARD): FORWARD, len(BACKWARD): BACKWARD}.get(len(operations))
    draws = [each for each in operations if each._variant == Type.OPERATION_RNG_DESCRIPTOR]
    if pattern is None or not draws:
        return None
    rows = [*zip(pattern, operations, strict=True)]
    expected = [" ".join(row) for row, each in rows if row[0] != _action(each)][:1]
    message = "An attention graph must have the documented operations, in order"
    require(not expected, message, expected=expected)
    shape = _require_tensors(_named(pattern, operations))
    alphas = [
        (row, (each.operation_pointwise_alpha1, each.operation_pointwise_alpha2))
        for row, each in rows
        if each._variant == Type.OPERATION_POINTWISE_DESCRIPTOR
    ]
    scale = next(pair[0] for row, pair in alphas if row[0] == "identity")
    scaled = [row for row, pair in alphas if pair != (scale if row[0] == "identity" else 1, 1)]
    message = "Attention has one scale, the alpha1 of IDENTITY, and every other alpha must be 1"
    require(not scaled, message, scaled=scaled)
    require(
        pattern is FORWARD or draws[0].operation_rng_desc.rng_bernoulli_dist_probability == 0,
        "With dropout MIOpen's dq and dk are wrong, so the backward graph's probability must be 0",
    )
    return shape, scale


def is_attention_gradient(graph: BackendDescriptor) -> bool:
    return graph._attention is not None and len(graph.operationgraph_ops) == len(BACKWARD)


def named_tensors(graph: BackendDescriptor) -> Any:
    """Those of the gradient of attention, by name."""
    return dict(_named(BACKWARD, graph.operationgraph_ops))


def _named(pattern: Any, operations: Any) -> list[tuple[str, BackendDescriptor]]:
    names = [name for row in pattern for name in row[1:]]
    return [*zip(names, [tensor for e in operations for tensor in e._operands], strict=False)]


def _action(operation: BackendDescriptor) -> str | None:
    """An operation in the words of the graphs above."""
    shapes = [each.tensor_dimensions for each in operation._operands]
    match operation._variant:
        case Type.OPERATION_POINTWISE_DESCRIPTOR:
            mode = operation.operation_pointwise_pw_descriptor.pointwise_mode.name.lower()
            return mode if mode != "max" else None
        case Type.OPERATION_REDUCTION_DESCRIPTOR:
            operator = operation.operation_reduction_desc.reduction_operator
            is_sum = operator == ReduceTensorOp.ADD and shapes[1] == (*shapes[0][:-1], 1)
            return "max" if operator == ReduceTensorOp.MAX else "sum" if is_sum else None
        case Type.OPERATION_MATMUL_DESCRIPTOR:
            overrides = (f"operation_matmul_gemm_{size}_override_desc" for size in "mnk")
            return None if any(getattr(operation, each) for each in overrides) else "matmul"
        case Type.OPERATION_RESHAPE_DESCRIPTOR:
            return "transpose" if shapes[1] == shapes[0][:-2] + shapes[0][:-3:-1] else None
        case Type.OPERATION_RNG_DESCRIPTOR:
            distribution = operation.operation_rng_desc.rng_distribution
            return "rng" if distribution == RngDistribution.BERNOULLI else None
    return None


def _require_tensors(tensors: list[tuple[str, BackendDescriptor]]) -> tuple[int, ...]:
    """Gives the shape of q."""
    ids = [(name, each.tensor_unique_id) for name, each in tensors]
    id_of, name_of = dict(ids), {unique: name for name, unique in ids}
    misplaced = [name for name, unique in ids if (id_of[name], name_of[unique]) != (unique, name)]
    message = "An attention graph must have the documented operands, each with an id of its own"
    require(not misplaced, message, misplaced=misplaced)
    mistaken = [name for name, each in tensors if each.tensor_is_virtual != name.isdigit()]
    message = "Exactly the numbered tensors of an attention graph must be virtual"
    require(not mistaken, message, mistaken=mistaken)
    q_shape: tuple[int, ...] = dict(tensors)["q"].tensor_dimensions
    for name, tensor in (each for each in tensors if not each[0].isdigit()):
        shape, data_type = tensor.tensor_dimensions, tensor.tensor_data_type
        wanted = (*q_shape[:3], 1) if name in ("m", "z") else (1, 1, 1, 1)
        is_typed = data_type == (DataType.INT64 if name in ("seed", "offset") else DataType.FLOAT)
        if name in ("q", "k", "v", "o", "do", "dq", "dk", "dv"):
            wanted, is_typed = q_shape, data_type not in (DataType.HALF, DataType.BFLOAT16)
        is_packed = steps(shape, tensor.tensor_strides) == steps(shape, packed(shape))
        message = "An attention tensor must have the shape of its role, and be contiguous"
        require(shape == wanted and is_packed, message, name=name, shape=shape)
        message = "An attention tensor must have the type of its role"
        require(is_typed, message, name=name, data_type=data_type)
    return q_shape


def attention_scales_after(earlier: Any, shape: Sequence[int], scale: float) -> Any:
    """A handle caches attention by shape, with the scale that it first ran.

    Gives the handle's `attention_scales` once this has run.
    """
    message = "This handle has run attention of this shape with another scale, so use a new handle"
    require(earlier.get(shape, scale) == scale, message, shape=shape, scale=scale)
    return {**earlier, shape: scale}
