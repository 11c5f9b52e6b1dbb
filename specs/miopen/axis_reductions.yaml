summary: Sums, extremes and order statistics along one axis.

enums:
  ReduceCalculationOp: {prefix: MIOPEN_REDUCE_CALCULATION_}
  ReduceCalculationNanPropagation:
    summary: What a sum does with NaN. The names say what happens; C's say the opposite.
    names:
      MIOPEN_REDUCE_CALCULATION_NOT_PROPAGATE_NAN: KEEP_NAN
      MIOPEN_REDUCE_CALCULATION_PROPAGATE_NAN: NAN_AS_ZERO
  ReduceExtremeOp: {prefix: MIOPEN_REDUCE_EXTREME_}

functions:
  miopenGetReduceCalculationWorkspaceSize:
    summary: The bytes of scratch that `reduce_calculation_forward` needs.
    reasons: &inner_axis
      miopenStatusNotImplemented: >-
        MIOpen declines the last axis, and some axes of over 64 elements
    fails: {miopenStatusNotImplemented: sizeInBytes == 0xFFFFFFFFFFFFFFFF}
    let:
      x: xDesc
      <<: &reduced
        reduced_shape: x.shape[:dim] + x.shape[dim + 1:] or (1,)
    parameters:
      dim: &axis {min: 0, max: x.rank - 1}
      reduceCalculationOp: {name: op}
      reduceDesc: {name: y, has: &result {dtype: x.dtype, shape: reduced_shape}}
  miopenReduceCalculationForward:
    summary: Sum `x` along an axis.
    reasons: *inner_axis
    let: *reduced
    parameters:
      workspace: {bytes: miopenGetReduceCalculationWorkspaceSize(...)}
      dim: *axis
      reduceCalculationOp: {name: op}
      y: {descriptor: reduceDesc, has: *result}
    require:
      <<: &real
        The type must be float32, float16 or bfloat16: >-
          x.dtype in ('float32', 'float16', 'bfloat16')
      MIOpen starts a product at 0, so the op must be SUM: >-
        reduceCalculationOp == MIOPEN_REDUCE_CALCULATION_SUM
    corrections:
      Where partial sums would be kept in 16 bits, it is computed in float32:
        when: x.dtype != 'float32' and miopenGetReduceCalculationWorkspaceSize(...) > 0
        by: widened_axis_sum

  miopenReduceExtremeForward:
    summary: Find the indices of the extremes along an axis; with MIN or MAX, their values too.
    reasons:
      miopenStatusNotImplemented: >-
        MIOpen declines the last axis and, for MIN and MAX, an axis of over 64 elements
    let: *reduced
    parameters:
      dim: *axis
      reduceExtremeOp: {name: op}
      y: {optional: true, has: *result}
      indice: {name: indices, has: {dtype: "'int32'", shape: reduced_shape}}
    require:
      <<: *real
      y must be an array for MIN and MAX, and None for ARGMIN and ARGMAX: >-
        (y is not null)
        == (reduceExtremeOp in (MIOPEN_REDUCE_EXTREME_MIN, MIOPEN_REDUCE_EXTREME_MAX))

  miopenKthvalueForward:
    summary: Find the `k`-th smallest element along an axis, counting from 1, and its index.
    reasons:
      miopenStatusNotImplemented: >-
        MIOpen declines rank 1, and an axis of under 300 elements or whose stride is not 1
    let:
      axis: dim % input.rank
      reduced_shape: input.shape[:axis] + ((1,) if keepDim else ()) + input.shape[axis + 1:] or (1,)
    parameters:
      input: {has: {contiguous: any}}
      output: {has: {contiguous: any, dtype: input.dtype, shape: reduced_shape}}
      indices:
        descriptor: indicesDesc
        has: {contiguous: any, dtype: "'int64'", shape: reduced_shape}
      k: {min: 1, max: "input.shape[axis]"}
      dim: {default: -1, min: -input.rank, max: input.rank - 1}
      keepDim: {default: false}
    require:
      The type must be float32, float16 or bfloat16: >-
        input.dtype in ('float32', 'float16', 'bfloat16')
