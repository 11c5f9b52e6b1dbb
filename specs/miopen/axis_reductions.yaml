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

  miopenReduceExtremeForward:
    summary: Find the indices of the extremes along an axis; with MIN or MAX, their values too.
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
