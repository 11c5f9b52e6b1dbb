summary: Softmax.

enums:
  SoftmaxAlgorithm:
    summary: ACCURATE and FAST give the softmax, and LOG its logarithm.
    prefix: MIOPEN_SOFTMAX_
  SoftmaxMode:
    summary: Whether a softmax runs over each whole sample, or over the channels of each pixel.
    prefix: MIOPEN_SOFTMAX_MODE_

# MIOpen reads four sizes whatever the rank, and takes any unknown type for float32.
functions:
  miopenSoftmaxForward: &forward
    summary: "Compute `y = alpha * softmax(x) + beta * y`, along the second axis."
    let: &as_images
      images: TensorDescriptor(y.dtype, (*y.shape[:2], 1, prod(y.shape[2:])))
    parameters:
      x: &any {has: {contiguous: any}, instead: images}
      y: {<<: *any, like: x, in_place: [x]}
    corrections: &staged
      16-bit types and other layouts are computed in row-major float32:
        when: &is_unfit y.dtype != 'float32' or not y.contiguous
        by: staged_softmax
        unsafe_if: not y.contiguous
    require: &computable
      The rank must be at least 2: y.rank >= 2
      The type must be float32, float16 or bfloat16: y.dtype in ('float32', 'float16', 'bfloat16')
      MIOpen counts these elements in 31 bits: y.size <= 0x7FFFFFFF
      # The kernels multiply these two as signed 24-bit integers.
      The first two sizes must be at most 8 million: max(y.shape[:2]) <= 8000000
  miopenSoftmaxForward_V2:
    <<: *forward
    summary: Like `softmax_forward`, with a choice of algorithm and of axes. LOG's sum skips NaN.
    corrections:
      <<: *staged
      FAST runs as ACCURATE, as its exponentials overflow from 89:
        when: algorithm == MIOPEN_SOFTMAX_FAST
        by: accurate_softmax
    require: &computable_v2
      <<: *computable
      In INSTANCE mode, a sample may have at most 8 million elements: >-
        mode == MIOPEN_SOFTMAX_MODE_CHANNEL or prod(y.shape[1:]) <= 8000000
  miopenSoftmaxBackward: &backward
    summary: "Compute `dx = alpha * gradient + beta * dx`, from the output of `softmax_forward`."
    let: *as_images
    parameters:
      y: *any
      dy: {<<: *any, like: y}
      dx: {<<: *any, like: y, in_place: [dy, y]}
    corrections:
      16-bit types and other layouts are computed in row-major float32:
        when: *is_unfit
        by: staged_softmax_gradient
        unsafe_if: not y.contiguous
    require: *computable
  miopenSoftmaxBackward_V2:
    <<: *backward
    summary: Like `softmax_backward`, for the output of `softmax_forward_v2`.
    require: *computable_v2
