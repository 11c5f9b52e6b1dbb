summary: Element-wise operations on tensors.

enums:
  TensorOp: {prefix: miopenTensorOp}

functions:
  miopenSetTensor: &fill
    summary: Set every element of `y` to `alpha`.
    parameters:
      y: {has: {contiguous: any}}
      alpha: {scalar: y.dtype, default: required}
    require:
      The rank must be at most 5: y.rank <= 5
  miopenScaleTensor:
    <<: *fill
    summary: Multiply `y` by `alpha`.
  miopenTransformTensor:
    summary: "Compute `y = alpha * x + beta * y`, where the two may differ in layout."
    parameters:
      alpha: {scalar: y.dtype}
      beta: {scalar: y.dtype}
      x: {has: {contiguous: any}}
      y: {has: {contiguous: any, dtype: x.dtype, shape: x.shape}}
    require:
      The rank must be at most 5: y.rank <= 5
  miopenOpTensor:
    summary: "Compute `c = op(alpha1 * a, alpha2 * b) + beta * c`, where `b` is broadcast."
    parameters:
      tensorOp: {name: op}
      B: {has: {dtype: A.dtype}}
      C: {like: A, in_place: [A, B]}
    require:
      The rank must be at most 5: A.rank <= 5
      Each size of b must be that of a, or 1: >-
        B.rank == A.rank and all(size in (1, full) for size, full in zip(B.shape, A.shape))
