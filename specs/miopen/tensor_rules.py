"""Corrections of the tensor operations and the reductions."""

from math import prod

from rocbind.kernels.preparing import Correction, Part, Staging, blend, compute

from . import DataType, IndicesType, NanPropagation, ReduceTensorIndices, ReduceTensorOp, TensorOp

_TENSOR_OPS = {
    TensorOp.ADD: "{0} + {1}",
    TensorOp.MUL: "({0}) * ({1})",
    TensorOp.MIN: "{0} < {1} ? {0} : {1}",
    TensorOp.MAX: "{0} > {1} ? {0} : {1}",
}


def own_set_tensor(steps: Correction) -> None:
    compute(steps, steps["y"], "alpha", alpha=steps.given["alpha"])


def own_scale_tensor(steps: Correction) -> None:
    compute(steps, steps["y"], "alpha * y", alpha=steps.given["alpha"], y=steps["y"])


def own_transform_tensor(steps: Correction) -> None:
    blend(steps, steps["y"], "x", x=steps["x"])


def own_op_tensor(steps: Correction) -> None:
    values = {name: steps.given[name] for name in ("alpha1", "alpha2", "beta")}
    values |= {name: steps[name] for name in "abc"}
    combined = _TENSOR_OPS[steps.given["op"]].format("alpha1 * a", "alpha2 * b")
    compute(steps, steps["c"], f"({combined}) + (beta == 0 ? 0 : beta * c)", **values)


def own_forward_bias(steps: Correction) -> None:
    compute(steps, steps["y"], "y + b", y=steps["y"], b=steps["b"])


def exact_reduction(steps: Correction) -> None:
    """MIOpen only sums, multiplies or compares, in float32 or better. All the rest is ours."""
    from . import ReduceTensorDescriptor

    a, c, (op, _, nan, indices, index_type) = steps["a"], steps["c"], steps.given["self"]._settings
    dtype = "float64" if c.dtype == "float64" or a.dtype in ("float64", "int32") else "float32"
    count, finish = prod(a.shape) // prod(c.shape), "total"
    if op == ReduceTensorOp.NORM2:  # the square of a float32 may not be one
        dtype, finish = "float64" if a.dtype != "float16" else dtype, "sqrt(total)"
        a = compute(steps, steps.scratch(dtype, a.shape), "a * a", a=a)
    elif a.dtype != dtype:
        a = compute(steps, steps.scratch(dtype, a.shape), "a", a=a)
    if op in (ReduceTensorOp.AVG, ReduceTensorOp.NORM2):
        finish = "total / count" if op == ReduceTensorOp.AVG else finish
        op, indices = ReduceTensorOp.ADD, ReduceTensorIndices.NO_INDICES
    computes_in = DataType.DOUBLE if dtype == "float64" else DataType.FLOAT
    plain = ReduceTensorDescriptor(op, computes_in, nan, indices, index_type)
    total = steps.scratch(dtype, c.shape)
    steps.again(self=plain, a=a, c=total, alpha=1, beta=0, workspace=None)
    blend(steps, c, finish, total=total, count=count)


def widened_axis_sum(steps: Correction) -> None:
    Staging(steps, "x", "y").call(workspace=None)


def reduce_into(steps: Correction, target: Part, op: ReduceTensorOp, source: Part) -> None:
    """For other corrections: reduce float32 along the axes in which the target has size 1."""
    from . import ReduceTensorDescriptor

    indices = ReduceTensorIndices.NO_INDICES, IndicesType.INDICES_32BIT
    plain = ReduceTensorDescriptor(op, DataType.FLOAT, NanPropagation.PROPAGATE_NAN, *indices)
    if source.shape == target.shape:
        compute(steps, target, "source", source=source)
    else:
        steps.run(plain.reduce, steps.given["handle"], source, target)
