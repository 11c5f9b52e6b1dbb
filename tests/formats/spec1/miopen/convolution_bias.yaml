summary: The bias of a convolution.

formulas:
  per_channel:
    summary: The shape of one value for each channel of a tensor of this shape.
    takes: {shape: any}
    value: (1, *shape[1:2], *(1 for size in shape[2:]))

functions:
  miopenConvolutionForwardBias:
    summary: Add to `y` the bias `b`, which has the shape (1, channels, 1, ...).
    parameters:
      # Others would give `(alpha + beta) * y + alpha * b`.
      alpha: {only: 1}
      beta: {only: 0}
      b: {has: {dtype: y.dtype, shape: per_channel(y.shape)}}
    require:
      The rank must be from 2 to 5: 2 <= y.rank <= 5
  miopenConvolutionBackwardBias:
    summary: Sum `dy` into the gradient `db`, which has the shape (1, channels, 1, ...).
    parameters:
      alpha: {only: 1}
      beta: {only: 0}
      db: {has: {dtype: dy.dtype, shape: per_channel(dy.shape)}}
    require:
      The rank must be at least 2: dy.rank >= 2
      # Every other type shares one compiled kernel.
      The type must be float32, float16 or bfloat16: dy.dtype in ('float32', 'float16', 'bfloat16')
      dy must have under 2^31 elements: dy.size <= 0x7FFFFFFF
  miopenConvolutionBiasActivationForward:
    summary: "Compute `y = relu(alpha1 * conv(x, w) + alpha2 * z + bias)` in one kernel."
    environment: {MIOPEN_FIND_MODE_FUSION: NORMAL}  # it compiles a plan: see miopenCompileFusionPlan
    let:
      addend_type: "'float32' if x.dtype == 'int8' else x.dtype"
    parameters:
      x: {has: &any_layout {contiguous: any}, passed_as: "as_read(x, w, y)"}
      w: {has: *any_layout, passed_as: "as_read(w, x, y)"}
      y: {has: *any_layout, passed_as: "as_read(y, x, w)", in_place: [z]}
      z: {like: y, has: {contiguous: any, dtype: addend_type}, passed_as: "as_read(z, x, w)"}
      bias: {has: {shape: per_channel(y.shape), dtype: addend_type}}
      convDesc: {name: convolution}
      activationDesc: {name: activation}
      # MIOpen uses none, and a debug build aborts if it is given one.
      workspace: {value: null}
      workspaceSizeInBytes: {value: 0}
    require:
      The convolution must not be transposed: not convDesc.transposed
      The tensors must fit the convolution: fits(convDesc, x, w, y)
