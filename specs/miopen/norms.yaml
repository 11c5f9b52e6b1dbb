summary: Layer, root-mean-square (T5) and group normalization.

enums:
  NormMode:
    summary: Which norm a call computes. The WEIGHT_BIAS modes scale and shift the result.
    prefix: MIOPEN_

# MIOpen's kernels size every buffer from `x`, and read it as the type of `x`.
functions:
  miopenLayerNormForward: &layer_norm
    summary: Normalize `x` over the axes from `normalized_dim` on. `rstd` is 1 / deviation.
    let: &split
      width: prod(x.shape[normalized_dim:])
      rows: prod(x.shape[:normalized_dim])
    parameters: &forward
      weight: &per_column {has: {dtype: x.dtype, size: width}}
      bias: *per_column
      epsilon: &epsilon {default: 1.0e-5, min: 0}
      normalized_dim: {min: 0, max: x.rank - 1}
      y: &like_x {like: x}
      mean: &per_row {has: {dtype: x.dtype, size: rows}}
      rstd: *per_row
    require: &plain
      <<: &real
        The type must be float32, float16 or bfloat16: >-
          x.dtype in ('float32', 'float16', 'bfloat16')
      The mode must be ELEMENTWISE_AFFINE or WEIGHT_BIAS: >-
        mode in (MIOPEN_ELEMENTWISE_AFFINE, MIOPEN_WEIGHT_BIAS)
  miopenAddLayerNormForward:
    <<: *layer_norm
    summary: Like `layer_norm_forward`, of `x + x2`.
    parameters: {<<: *forward, x2: *like_x}
    require:
      <<: *real
      The mode must be one of the FUSED_ADD modes: >-
        mode in (MIOPEN_ELEMENTWISE_AFFINE_FUSED_ADD, MIOPEN_WEIGHT_BIAS_FUSED_ADD)
  miopenGetLayerNormBackwardWorkspaceSize:
    summary: The bytes of scratch that `layer_norm_backward` needs.
    let: {x: xDesc, <<: *split}
    parameters:
      dyDesc: *like_x
      weightDesc: *per_column
      meanDesc: *per_row
      rstdDesc: *per_row
      normalized_dim: {min: 0, max: x.rank - 1}
      dxDesc: *like_x
      dwDesc: *per_column
      dbDesc: *per_column
    require: *plain
  miopenLayerNormBackward:
    summary: Compute `dx`, `dw` and `db`, from the statistics that `layer_norm_forward` gave.
    let: *split
    parameters:
      workspace: {bytes: miopenGetLayerNormBackwardWorkspaceSize(...)}
      dy: *like_x
      weight: *per_column
      mean: *per_row
      rstd: *per_row
      normalized_dim: {min: 0, max: x.rank - 1}
      dx: *like_x
      dw: *per_column
      db: *per_column
    require:
      <<: *plain
      # The kernel that needs no scratch takes the size of a last, partial group for that of all.
      Where it uses no scratch, MIOpen needs a width under 256 or a multiple of it: >-
        width < 256 or width % 256 == 0 or miopenGetLayerNormBackwardWorkspaceSize(...) > 0

  miopenT5LayerNormForward:
    summary: Divide `x` by its root mean square along the last axis, and scale it by `weight`.
    let: &last_axis
      width: x.shape[-1]
      rows: prod(x.shape[:-1])
    parameters: {weight: *per_column, epsilon: *epsilon, y: *like_x, rstd: *per_row}
    require:
      <<: *real
      MIOpen always applies the weight, so the mode must be WEIGHT_BIAS_T5: >-
        mode == MIOPEN_WEIGHT_BIAS_T5
  miopenGetT5LayerNormBackwardWorkspaceSize:
    summary: The bytes of scratch that `t5_layer_norm_backward` needs.
    let: {x: xDesc, <<: *last_axis}
    parameters:
      dyDesc: *like_x
      weightDesc: *per_column
      rstdDesc: *per_row
      dxDesc: *like_x
      dwDesc: *per_column
    require: *real
  miopenT5LayerNormBackward:
    summary: Compute `dx` and `dw`, from the `rstd` that `t5_layer_norm_forward` gave.
    let: *last_axis
    parameters:
      workspace: {bytes: miopenGetT5LayerNormBackwardWorkspaceSize(...)}
      dy: *like_x
      weight: *per_column
      rstd: *per_row
      dx: *like_x
      dw: *per_column
    require:
      <<: *real
      The mode must be one of the T5 modes: >-
        mode in (MIOPEN_ELEMENTWISE_AFFINE_T5, MIOPEN_WEIGHT_BIAS_T5)
      Where it uses no scratch, MIOpen needs a width under 256 or a multiple of it: >-
        width < 256 or width % 256 == 0 or miopenGetT5LayerNormBackwardWorkspaceSize(...) > 0

  miopenGroupNormForward:
    summary: Normalize each group of channels of each sample.
    parameters:
      weight: &per_channel {has: {dtype: x.dtype, size: "x.shape[1]"}}
      bias: *per_channel
      num_groups: {min: 1}
      epsilon: *epsilon
      y: *like_x
      mean: &per_group {has: {dtype: x.dtype, size: "x.shape[0] * num_groups"}}
      rstd: *per_group
    require:
      <<: *plain
      The rank must be at least 3: x.rank >= 3
      The groups must divide the channels: x.shape[1] % num_groups == 0
