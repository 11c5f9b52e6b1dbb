summary: The bias of a convolution.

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
    corrections:
      rocbind's kernel serves bfloat16, which MIOpen lacks:
        when: y.dtype == 'bfloat16'
        by: own_forward_bias
  miopenConvolutionBackwardBias:
    summary: Sum `dy` into the gradient `db`, which has the shape (1, channels, 1, ...).
    parameters:
      alpha: {only: 1}
      beta: {only: 0}
      dy: {has: {contiguous: any}}
      db: {has: {dtype: dy.dtype, shape: per_channel(dy.shape)}}
    require:
      The rank must be at least 2: dy.rank >= 2
      # Every other type shares one compiled kernel.
      The type must be float32, float16 or bfloat16: dy.dtype in ('float32', 'float16', 'bfloat16')
      dy must have under 2^31 elements: dy.size <= 0x7FFFFFFF
    corrections:
      16-bit types and other layouts are summed in row-major float32:
        when: dy.dtype != 'float32' or not dy.contiguous
        by: staged_bias_gradient
        unsafe_if: not dy.contiguous
  miopenConvolutionBiasActivationForward:
    summary: "Compute `y = relu(alpha1 * conv(x, w) + alpha2 * z + bias)` in one kernel."
    reasons:
      miopenStatusUnsupportedOp: Its solvers come with Composable Kernel, for some GPUs, types and sizes
      miopenStatusNotImplemented: The activation must be RELU
    environment: {MIOPEN_FIND_MODE_FUSION: NORMAL}  # it compiles a plan: see miopenCompileFusionPlan
    let:
      addend_type: "'float32' if x.dtype == 'int8' else x.dtype"
    parameters:
      x: {has: &any_layout {contiguous: any}, instead: "as_read(x, w, y)"}
      w: {has: *any_layout, instead: "as_read(w, x, y)"}
      y: {has: *any_layout, instead: "as_read(y, x, w)", in_place: [z]}
      z: {like: y, has: {contiguous: any, dtype: addend_type}, instead: "as_read(z, x, w)"}
      bias: {has: {shape: per_channel(y.shape), dtype: addend_type}}
      convDesc: {name: convolution}
      activationDesc: {name: activation}
      # No function tells its size. Solvers use it for copies of the tensors in another layout, and
      # MIOpen checks it. Before ROCm 7 they use none, and a debug build aborts if it is given one.
      workspace:
        bytes: 0
        scratch: >-
          sum(round_up(each.nbytes, 256) for each in (x, w, y, z))
          + miopenConvolutionForwardGetWorkSpaceSize(handle, w, x, convDesc, y)
          if miopenGetVersion() >= (3, 5) else 0
    require:
      Before ROCm 7 it takes no workspace: miopenGetVersion() >= (3, 5) or not workspace.holds(1)
      The convolution must not be transposed: not convDesc.transposed
      The tensors must fit the convolution: fits(convDesc, x, w, y)
