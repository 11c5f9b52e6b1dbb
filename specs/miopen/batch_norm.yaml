summary: Batch normalization.

enums:
  BatchNormMode:
    summary: Whether each element of a sample has its own statistics, or each channel (SPATIAL).
    prefix: miopenBN

functions:
  miopenDeriveBNTensorDescriptor:
    summary: Describe the scale, the bias and the statistics that go with `x`.
    out: [derivedBnDesc]
    parameters: {bn_mode: {name: mode}}
    require:
      The rank must be 4 or 5: xDesc.rank in (4, 5)

  miopenBatchNormalizationForwardInference: &inference
    summary: "Compute `y = scale * (x - mean) / sqrt(variance + epsilon) + bias`."
    reasons: &layouts_of_6
      miopenStatusNotImplemented: >-
        Before ROCm 7, MIOpen declines channels-last inference, and some larger channels-last images
    let: &layouts
      # MIOpen reads any other strides as row-major, or ends the process.
      row_major: x.layout.strides == packed(x.shape)
      channels_last: >-
        not row_major and x.rank in (4, 5)
        and (x.layout.strides[0], *x.layout.strides[2:], x.layout.strides[1])
        == packed((x.shape[0], *x.shape[2:], x.shape[1]))
      per_channel: bn_mode == miopenBNSpatial
      scale_shape: (1, x.shape[1], *(1 if per_channel else size for size in x.shape[2:]))
    parameters:
      <<: &forward
        bn_mode: {name: mode}
        alpha: {only: 1}
        beta: {only: 0}
        x: &input {has: {contiguous: any}}
        y: &like_x {like: x, has: {contiguous: any, layout: x.layout}}
        epsilon: &epsilon {default: 1.0e-5, min: 0}
      y: {<<: *like_x, in_place: [x]}
      bnScale: &scale
        name: scale
        descriptor: bnScaleBiasMeanVarDesc
        access: read
        has: {dtype: "'float32'", shape: scale_shape}
      bnBias: &bias {name: bias, descriptor: bnScaleBiasMeanVarDesc, access: read}
      estimatedMean: {<<: *bias, name: mean}
      estimatedVariance: {<<: *bias, name: variance}
    require: &computable
      The rank must be 4 or 5: x.rank in (4, 5)
      The type must be float32, float16 or bfloat16: x.dtype in ('float32', 'float16', 'bfloat16')
      x must be row-major or, in SPATIAL mode, channels-last with a width above 1: >-
        row_major or channels_last and per_channel and x.shape[-1] > 1
      Channels-last volumes need ROCm 7: row_major or x.rank == 4 or miopenGetVersion() >= (3, 5)
      MIOpen counts these elements in 31 bits: x.size <= 0x7FFFFFFF
  miopenBatchNormalizationForwardInference_V2: &inference_v2
    <<: *inference
    summary: The same as `batch_normalization_forward_inference`.
    parameters: &inference_parameters
      <<: *forward
      y: {<<: *like_x, in_place: [x]}
      estMeanDesc: &mean_desc {name: mean_desc, value: bnScale}
      estVarianceDesc: &variance_desc {name: variance_desc, value: bnScale}
      bnScale: &own_scale {<<: *scale, descriptor: scaleDesc}
      bnBias: &own_bias {name: bias, descriptor: biasDesc, access: read, like: bnScale}
      estimatedMean: {name: mean, descriptor: scaleDesc, access: read}
      estimatedVariance: {name: variance, descriptor: scaleDesc, access: read}
  miopenBatchNormForwardInferenceActivation:
    <<: *inference_v2
    summary: Like `batch_normalization_forward_inference`, followed by an activation.
    reasons: &activations
      miopenStatusNotImplemented: MIOpen applies only RELU, CLIPPEDRELU and CLAMP here
    parameters:
      <<: *inference_parameters
      handle: &bounded
        remember:
          activation_bounds: bounds_after(handle.activation_bounds, x.shape, activDesc)
      activDesc: &activation {name: activation}
    require:
      <<: *computable
      MIOpen skips the activation unless the mode is SPATIAL: &applied >-
        per_channel or activDesc.settings.mode == miopenActivationPASTHRU

  miopenBatchNormalizationForwardTraining: &training
    summary: Normalize `x` by its own statistics. It can save them, and update running ones.
    reasons: *layouts_of_6
    let: &planes
      <<: *layouts
      # One kernel reads a plane four pixels at a time, on into the next channel.
      pixels: prod(x.shape[2:]) if per_channel and row_major else 0
    parameters:
      <<: *forward
      bnScale: *scale
      bnBias: *bias
      expAvgFactor: &factor {default: 0.1, min: 0, max: 1}
      resultRunningMean: &kept
        name: running_mean
        descriptor: bnScaleBiasMeanVarDesc
        default: null
      resultRunningVariance: {<<: *kept, name: running_variance}
      resultSaveMean: {<<: *kept, name: saved_mean}
      resultSaveInvVariance: {<<: *kept, name: saved_inv_variance}
    require: &trainable
      <<: &has_variance
        <<: *computable
        Statistics need more than one value each: x.size > prod(scale_shape)
      # MIOpen ignores either one of a pair if the other is missing.
      Give both running statistics, or neither: >-
        (resultRunningMean is null) == (resultRunningVariance is null)
      Give both saved statistics, or neither: >-
        (resultSaveMean is null) == (resultSaveInvVariance is null)
    corrections:
      It is computed in float32, on the input less an estimate of its mean: {by: centred_batch_norm}
      Row-major planes of over 4096 pixels that are no multiple of 4 are laid out anew:
        when: pixels > 4096 and pixels % 4 != 0
        by: on_other_planes
        unsafe_if: true
  miopenBatchNormalizationForwardTraining_V2: &training_v2
    <<: *training
    summary: The same as `batch_normalization_forward_training`.
    parameters: &training_parameters
      <<: *forward
      savedMeanDesc: *mean_desc
      savedVarDesc: *variance_desc
      bnScale: *own_scale
      bnBias: {<<: *own_bias, descriptor: biasVarDesc}
      expAvgFactor: *factor
      resultRunningMean: &kept_v2 {name: running_mean, descriptor: scaleDesc, default: null}
      resultRunningVariance: {<<: *kept_v2, name: running_variance}
      resultSaveMean: {<<: *kept_v2, name: saved_mean}
      resultSaveInvVariance: {<<: *kept_v2, name: saved_inv_variance}
  miopenBatchNormForwardTrainingActivation:
    <<: *training_v2
    summary: Like `batch_normalization_forward_training`, followed by an activation.
    reasons: *activations
    parameters: {<<: *training_parameters, handle: *bounded, activDesc: *activation}
    require:
      <<: *trainable
      MIOpen skips the activation unless the mode is SPATIAL: *applied

  miopenBatchNormalizationBackward: &backward
    summary: Compute `dx`, `dscale` and `dbias`. Without saved statistics, it computes them again.
    reasons: *layouts_of_6
    let: *planes
    parameters:
      <<: &gradients
        bn_mode: {name: mode}
        alphaDataDiff: &one {scalar: "'float32'", default: 1, only: 1}
        betaDataDiff: &zero {scalar: "'float32'", default: 0, only: 0}
        alphaParamDiff: *one
        betaParamDiff: *zero
        x: *input
        dy: *like_x
        dx: *like_x
        epsilon: *epsilon
      bnScale: {<<: *scale, descriptor: bnScaleBiasDiffDesc}
      resultBnScaleDiff: {name: dscale, descriptor: bnScaleBiasDiffDesc}
      resultBnBiasDiff: {name: dbias, descriptor: bnScaleBiasDiffDesc}
      savedMean: {descriptor: bnScaleBiasDiffDesc, default: null}
      savedInvVariance: {descriptor: bnScaleBiasDiffDesc, default: null}
    require: &differentiable
      <<: *has_variance
      Give both saved statistics, or neither: (savedMean is null) == (savedInvVariance is null)
    corrections:
      Without saved statistics it is computed in float32, on the input less an estimate of its mean:
        when: savedMean is null
        by: centred_batch_norm_gradient
      Row-major planes of a size that MIOpen misreads are laid out anew:
        # Taking statistics, it also counts some values several times, in a last block of under 4096.
        when: >-
          pixels % 4 != 0 and (pixels > 1024 or pixels > 512 and x.shape[0] >= 32
          or 60 < pixels < 200 and x.dtype == 'float16')
          or savedMean is null and pixels >= 4096 and x.shape[0] * pixels % 4096 != 0
        by: on_other_planes
        unsafe_if: true
  miopenBatchNormalizationBackward_V2:
    <<: *backward
    summary: The same as `batch_normalization_backward`.
    parameters:
      <<: &gradients_v2
        <<: *gradients
        savedMeanDesc: *mean_desc
        bnScale: *own_scale
        resultBnScaleDiff: {name: dscale, descriptor: scaleDesc}
        resultBnBiasDiff: {name: dbias, descriptor: biasDesc, like: bnScale}
        savedMean: {descriptor: scaleDesc, default: null}
        savedInvVariance: {descriptor: scaleDesc, default: null}
      savedVarDesc: *variance_desc
  miopenBatchNormBackwardActivation:
    <<: *backward
    summary: Like `batch_normalization_backward`, where `dy` is the gradient after an activation.
    reasons: *activations
    parameters:
      <<: *gradients_v2
      savedVarianceDesc: *variance_desc
      bnBias: *own_bias
      resultBnBiasDiff: {name: dbias, descriptor: biasDesc}
      handle: *bounded
      activDesc: *activation
    require:
      <<: *differentiable
      MIOpen skips the activation unless the mode is SPATIAL: *applied
