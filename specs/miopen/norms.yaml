summary: Layer, root-mean-square (T5) and group normalization.

enums:
  NormMode:
    summary: Which norm a call computes. Every mode applies the weight and the bias that it is given.
    prefix: MIOPEN_

# MIOpen's kernels size every buffer from `x`, and read it as the type of `x`.
functions:
  miopenLayerNormForward: &layer_norm
    summary: Normalize `x` over the axes from `normalized_dim` on. `rstd` is 1 / deviation.
    let: &split
      width: prod(x.shape[normalized_dim:])
      rows: prod(x.shape[:normalized_dim])
    parameters: &forward
      weight: &weight {<<: &per_column {has: {dtype: x.dtype, size: width}}, optional: true}
      bias: *weight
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
    corrections:
      It is computed in float32, on the input less an estimate of its mean:
        by: centred_layer_norm
        unsafe_if: &lacks_weights weight is null or bias is null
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
    let:
      <<: *split
      scratch: >-
        miopenGetLayerNormBackwardWorkspaceSize(
        handle, mode, dy, x, dw, mean, rstd, normalized_dim, dx, dw, db)
    parameters:
      workspace: {bytes: scratch}
      dy: *like_x
      weight: *weight
      mean: *per_row
      rstd: *per_row
      normalized_dim: {min: 0, max: x.rank - 1}
      dx: *like_x
      dw: *per_column
      db: *per_column
    require: *plain
    corrections:
      The weight is applied in every mode, and is 1 if it is None: &weighted
        when: mode in (MIOPEN_ELEMENTWISE_AFFINE, MIOPEN_ELEMENTWISE_AFFINE_T5) or weight is null
        by: with_the_weight_applied
        unsafe_if: weight is null
      16-bit types are computed in float32: &widened
        when: x.dtype != 'float32'
        by: widened_norm_gradient
      # The kernel that needs no scratch takes the size of a last, partial group for that of all.
      At widths where MIOpen leaves the ends of dw and db unwritten, they are summed apart:
        when: width > 256 and width % 256 != 0 and scratch == 0
        by: with_whole_weight_gradients

  miopenT5LayerNormForward:
    summary: Divide `x` by its root mean square along the last axis, and scale it by `weight`.
    let: &last_axis
      width: x.shape[-1]
      rows: prod(x.shape[:-1])
    parameters: {weight: *weight, epsilon: *epsilon, y: *like_x, rstd: *per_row}
    require: &t5
      <<: *real
      The mode must be one of the T5 modes: >-
        mode in (MIOPEN_ELEMENTWISE_AFFINE_T5, MIOPEN_WEIGHT_BIAS_T5)
    corrections:
      The weight is applied in every mode, and is 1 if it is None: *weighted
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
    let:
      <<: *last_axis
      scratch: miopenGetT5LayerNormBackwardWorkspaceSize(handle, mode, dy, x, dw, rstd, dx, dw)
    parameters:
      workspace: {bytes: scratch}
      dy: *like_x
      weight: *weight
      rstd: *per_row
      dx: *like_x
      dw: *per_column
    require: *t5
    corrections:
      The weight is applied in every mode, and is 1 if it is None: *weighted
      16-bit types are computed in float32: *widened
      At widths where MIOpen leaves the end of dw unwritten, it is summed apart:
        when: width > 256 and width % 256 != 0 and scratch == 0
        by: with_whole_weight_gradients

  miopenGroupNormForward:
    summary: Normalize each group of channels of each sample.
    parameters:
      weight: &per_channel {has: {dtype: x.dtype, size: "x.shape[1]"}, optional: true}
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
    corrections:
      It is computed in float32, on the input less an estimate of its mean:
        by: centred_group_norm
        unsafe_if: *lacks_weights
    reasons:
      miopenStatusNotImplemented: >-
        MIOpen declines a batch size times groups under 32, and 64 or more channels in a group
