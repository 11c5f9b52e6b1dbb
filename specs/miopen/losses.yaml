summary: Margin losses.

enums:
  LossReductionMode: {prefix: MIOPEN_LOSS_REDUCTION_}

functions:
  miopenGetSoftMarginLossForwardWorkspaceSize:
    summary: The bytes of scratch that `soft_margin_loss_forward` needs.
    let: {input: inputDesc}
    parameters:
      targetDesc: {has: {dtype: input.dtype, shape: input.shape}}
      outputDesc:
        has: &soft_loss
          dtype: input.dtype
          shape: input.shape if reduction == MIOPEN_LOSS_REDUCTION_NONE else (1,)
    require: &elementwise
      <<: &real
        The type must be float32, float16 or bfloat16: >-
          input.dtype in ('float32', 'float16', 'bfloat16')
      The rank must be at most 5: input.rank <= 5
  miopenSoftMarginLossForward:
    summary: "Compute `log(1 + exp(-input * target))`, or its sum or mean."
    parameters:
      input: &strided {has: {contiguous: any}}
      target: &alike {has: {contiguous: any, dtype: input.dtype, shape: input.shape}}
      output: {has: {<<: *soft_loss, contiguous: any}}
      workspace: {bytes: miopenGetSoftMarginLossForwardWorkspaceSize(...)}
    require: *elementwise
    corrections:
      rocbind's kernel takes the logarithm, as MIOpen's exponential overflows from a margin of -89:
        by: own_soft_margin_loss
  miopenSoftMarginLossBackward:
    summary: Compute `dinput`. `doutput` has the input's shape, whatever the reduction.
    parameters: {input: *strided, target: *alike, doutput: *alike, dinput: *alike}
    require: *elementwise

  miopenGetMultiMarginLossForwardWorkspaceSize:
    summary: The bytes of scratch that `multi_margin_loss_forward` needs.
    fails: {miopenStatusNotImplemented: sizeInBytes == 0xFFFFFFFFFFFFFFFF}
    parameters: {p: &power {default: 1, min: 1, max: 2}, margin: &margin {default: 1}}
    reasons: &many_classes
      miopenStatusNotImplemented: MIOpen declines more than 31 to 44 classes, by type and layout
  miopenMultiMarginLossForward:
    summary: Compute the hinge loss of each row of class scores, or its sum or mean.
    parameters:
      input: {has: {contiguous: any, rank: 2}}
      target: {has: {contiguous: any, dtype: "'int64'", shape: "input.shape[:1]"}}
      weight: {has: {contiguous: any, dtype: input.dtype, shape: "input.shape[1:]"}}
      output:
        has:
          contiguous: any
          dtype: input.dtype
          shape: input.shape[:1] if reduction == MIOPEN_LOSS_REDUCTION_NONE else (1,)
      p: *power
      margin: *margin
      workspace: {bytes: miopenGetMultiMarginLossForwardWorkspaceSize(...)}
    require: *real
    corrections:
      It waits for its stream, and raises if a target is no class:
        by: with_targets_checked
    reasons: *many_classes
