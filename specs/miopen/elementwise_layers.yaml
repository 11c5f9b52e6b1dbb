summary: Gated linear units, rotary position embeddings and the gradient of PReLU.

functions:
  miopenGLUForward:
    summary: Multiply the first half of `input` by the sigmoid of its second half.
    reasons: &first_axis
      miopenStatusNotImplemented: >-
        MIOpen declines any axis but 0
    let: &halved
      half_shape: (*input.shape[:dim], input.shape[dim] // 2, *input.shape[dim + 1:])
    parameters:
      output: &half {has: {dtype: input.dtype, shape: half_shape}}
      dim: &axis {max: input.rank - 1}
    require: &even
      The axis must have an even size: input.shape[dim] % 2 == 0
  miopenGLUBackward:
    summary: Compute the gradient of `glu_forward`.
    reasons: *first_axis
    let: *halved
    parameters: {outputGrad: *half, inputGrad: {like: input}, dim: *axis}
    require: *even

  miopenRoPEForward:
    summary: Rotate each pair of neighbors along the last axis. `cos` and `sin` are broadcast.
    name: rope_forward
    parameters:
      cos: &angles {has: {dtype: x.dtype}}
      sin: {like: cos}
      y: {like: x}
    require: &rotatable
      # The kernels negate a bfloat16 as if it were an integer.
      The type must be float32 or float16: x.dtype in ('float32', 'float16')
      The last axis must have an even size: x.shape[-1] % 2 == 0
      # The kernels take the size of a last, partial group for that of every group.
      MIOpen leaves the end unwritten unless the size is under 256 or a multiple of it: >-
        x.size < 256 or x.size % 256 == 0
      cos must have the last sizes of x, after any number of 1s: >-
        cos.rank <= x.rank and any(cos.shape == (1,) * (cos.rank - count) + x.shape[-count:]
        for count in range(1, cos.rank + 1))
  miopenRoPEBackward:
    summary: Compute the gradient of `rope_forward`.
    name: rope_backward
    let: {x: dy}
    parameters: {cos: *angles, sin: {like: cos}, dx: {like: dy}}
    require: *rotatable

  miopenGetPReLUBackwardWorkspaceSize:
    summary: The bytes of scratch that `prelu_backward` needs.
    name: get_prelu_backward_workspace_size
    let: {input: inputDesc, weight: weightDesc}
    parameters: {weightDesc: {has: {dtype: input.dtype}}}
    require: &sloped
      The type must be float32, float16 or bfloat16: >-
        input.dtype in ('float32', 'float16', 'bfloat16')
      The rank must be at most 5: input.rank <= 5
      There must be one weight, or one for each channel: weight.shape in ((1,), input.shape[1:2])
  miopenPReLUBackward:
    summary: "Compute the gradients of `input if input > 0 else weight * input`."
    name: prelu_backward
    parameters:
      workspace: {bytes: miopenGetPReLUBackwardWorkspaceSize(...)}
      input: {has: {contiguous: any}}
      weight: {has: {dtype: input.dtype}}
      doutput: &alike {has: {contiguous: any, dtype: input.dtype, shape: input.shape}}
      dinput: *alike
      dweight: {like: weight}
    require: *sloped
