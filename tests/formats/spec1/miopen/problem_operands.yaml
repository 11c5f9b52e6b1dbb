summary: The buffers that each kind of problem takes. MIOpen trusts their descriptors blindly.

# A problem is a tuple of steps, more than one if it is fused. A step is (kind, direction,
# setting, tensors), and `tensors` holds an (id, layout) for each descriptor that was set.
# The setting of a softmax is its mode, and that of attention its scale.
# Each `..._operands` gives the layout of every buffer by id, and the ids of those written.
formulas:
  layout_for:
    takes: {tensors: any, tensor: any}
    require:
      The problem lacks a descriptor: tensor in tensors
    value: tensors[tensor]

  agrees:
    takes: {tensor: any, given: any, expected: any}
    require:
      A descriptor of the problem does not suit the others: (tensor, given) == (tensor, expected)

  has_exactly:
    summary: Whether the `tensors` that were set are those `required`, and perhaps some `optional`.
    takes: {tensors: any, required: any, optional: any}
    let:
      allowed: optional | required
      unused: tuple(key for key in tensors if key not in allowed)
    require:
      The problem has descriptors that it does not take: not unused
    value: >-
      all(layout_for(tensors, key) for key in required)
      and all(agrees(key, tensors[key], allowed[key]) for key in tensors)

  each_as:
    takes: {layout: any, keys: any}
    value: dict((key, layout) for key in keys)

  convolution_operands:
    takes: {direction: any, geometry: any, tensors: any}
    let:
      keys: (miopenTensorConvolutionY, miopenTensorConvolutionX, miopenTensorConvolutionW)
      layouts: dict((key, layout_for(tensors, key)) for key in keys)
    require:
      The tensors must fit the convolution: >-
        has_exactly(tensors, layouts, {})
        and convolves(geometry, layouts[keys[1]], layouts[keys[2]], layouts[keys[0]])
    value: (layouts, (keys[direction],))

  softmax_operands:
    takes: {direction: any, mode: any, tensors: any, y: Layout}
    let:
      keys: >-
        (miopenTensorSoftmaxX, miopenTensorSoftmaxY) if direction == miopenProblemDirectionForward
        else (miopenTensorSoftmaxY, miopenTensorSoftmaxDY, miopenTensorSoftmaxDX)
      layouts: each_as(y, keys)
    require:
      A softmax problem needs contiguous tensors of rank 4: y.contiguous and len(y.shape) == 4
      The type must be float32, float16 or bfloat16: y.dtype in ('float32', 'float16', 'bfloat16')
      MIOpen counts these elements in 31 bits: prod(y.shape) <= 0x7FFFFFFF
      # The kernels multiply these as signed 24-bit integers.
      The batch size and the length of a softmax must be at most 8 million: >-
        max(y.shape[0], y.shape[1] if mode == MIOPEN_SOFTMAX_MODE_CHANNEL else prod(y.shape[1:]))
        <= 8000000
      The tensors must be alike: has_exactly(tensors, layouts, {})
    value: (layouts, keys[-1:])

  attention_operands:
    takes: {direction: any, tensors: any, q: Layout, k: Layout}
    let:
      forward: direction == miopenProblemDirectionForward
      maxima: >-
        (miopenTensorMhaAmaxO, miopenTensorMhaAmaxS) if forward else
        (miopenTensorMhaAmaxDQ, miopenTensorMhaAmaxDK, miopenTensorMhaAmaxDV, miopenTensorMhaAmaxDS)
      factors: >-
        (miopenTensorMhaDescaleK, miopenTensorMhaDescaleQ, miopenTensorMhaDescaleV,
        miopenTensorMhaDescaleS, miopenTensorMhaScaleS, miopenTensorMhaDropoutProbability,
        *((miopenTensorMhaScaleO,) if forward else
        (miopenTensorMhaDescaleO, miopenTensorMhaDescaleDO, miopenTensorMhaDescaleDS,
        miopenTensorMhaScaleDS, miopenTensorMhaScaleDQ, miopenTensorMhaScaleDK, miopenTensorMhaScaleDV)))
      rows: (miopenTensorMhaM, miopenTensorMhaZInv)
      gradients: (miopenTensorMhaDQ, miopenTensorMhaDK, miopenTensorMhaDV)
      # Float16 alone has its own solver, which takes a mask but no bias.
      biased: forward and q.dtype != 'float16' and miopenTensorMhaBias in tensors
      dy_type: "'float8_e5m2fnuz' if 'float8' in q.dtype else q.dtype"
      layouts: >-
        each_as(q, (miopenTensorMhaQ, miopenTensorMhaO, *(() if forward else gradients)))
        | each_as(k, (miopenTensorMhaK, miopenTensorMhaV))
        | each_as(layout_of('float32', (*q.shape[:3], 1), null), rows)
        | each_as(layout_of('float32', (1, 1, 1, 1), null), maxima + factors)
        | each_as(layout_of('int64', (1, 1, 1, 1), null),
        (miopenTensorMhaDropoutSeed, miopenTensorMhaDropoutOffset))
        | ({} if forward else {miopenTensorMhaDO: layout_of(dy_type, q.shape, null)})
        | ({miopenTensorMhaBias: layout_of('float32', (*q.shape[:3], k.shape[2]), null)} if biased else {})
    require:
      Attention needs contiguous tensors of (batch, heads, sequence, head size): >-
        q.contiguous and k.contiguous and len(q.shape) == len(k.shape) == 4
      Q and K must be alike, but for the sequence length in float16: >-
        q == k or q.dtype == k.dtype == 'float16' and q.shape[:2] + q.shape[3:] == k.shape[:2] + k.shape[3:]
      # The kernel for longer ones crashes without a bias, and leaves a bias out of its sum.
      Forward attention takes at most 256 steps, except in float16: >-
        not forward or q.dtype == 'float16' or q.shape[2] <= 256
      The tensors must suit Q and K: has_exactly(tensors, layouts, {})
    value: (layouts, maxima + ((miopenTensorMhaO, *rows) if forward else gradients))

  ends:
    summary: The ids of the input and the output of a step that is fused.
    takes: {step: any}
    value: >-
      {'convolution': (miopenTensorConvolutionX, miopenTensorConvolutionY),
      'bias': (miopenTensorBiasX, miopenTensorBiasY),
      'activation': (miopenTensorActivationDY, miopenTensorActivationDX)
      if step[1] == miopenProblemDirectionBackward else (miopenTensorActivationX, miopenTensorActivationY),
      'batch norm': (miopenTensorBatchnormDY, miopenTensorBatchnormDX)
      if step[1] == miopenProblemDirectionBackward else (miopenTensorBatchnormX, miopenTensorBatchnormY),
      }[step[0]]

  batch_norm_outputs:
    summary: What a fused batch norm writes, beside its output.
    takes: {direction: any}
    value: >-
      {miopenProblemDirectionInference: (),
      miopenProblemDirectionForward: (miopenTensorBatchnormRunningMean, miopenTensorBatchnormRunningVariance,
      miopenTensorBatchnormSavedMean, miopenTensorBatchnormSavedVariance),
      miopenProblemDirectionBackward: (miopenTensorBatchnormScaleDiff, miopenTensorBatchnormBiasDiff),
      }[direction]

  batch_norm_parameters:
    takes: {direction: any, mode: any, y: Layout}
    let:
      backward: direction == miopenProblemDirectionBackward
      read: >-
        (miopenTensorBatchnormSavedMean, miopenTensorBatchnormSavedVariance) if backward
        else () if direction == miopenProblemDirectionForward
        else (miopenTensorBatchnormEstimatedMean, miopenTensorBatchnormEstimatedVariance)
      keys: (miopenTensorBatchnormScale, miopenTensorBatchnormBias, *read, *batch_norm_outputs(direction))
    value: "each_as(statistics(y, mode), keys) | ({miopenTensorBatchnormX: y} if backward else {})"

  step_parameters:
    summary: The buffers of a step that is fused, other than its input and its output.
    takes: {step: any, x: Layout, y: Layout}
    let:
      kind: step[0]
      tensors: dict(step[3])
      layouts: >-
        {miopenTensorConvolutionW: layout_for(tensors, miopenTensorConvolutionW)} if kind == 'convolution'
        else {miopenTensorBias: bias_of(y)} if kind == 'bias'
        else batch_norm_parameters(step[1], step[2], y) if kind == 'batch norm'
        else {} if step[1] == miopenProblemDirectionForward
        else each_as(y, (miopenTensorActivationX, miopenTensorActivationY))
    require:
      The tensors must suit the step before: >-
        has_exactly(tensors, layouts, dict(zip(ends(step), (x if kind == 'convolution' else y, y))))
    value: tuple((key, layouts[key]) for key in layouts)

  fused_operands:
    takes: {steps: any}
    let:
      first: dict(steps[0][3])
      x: layout_for(first, ends(steps[0])[0])
      y: layout_for(first, miopenTensorConvolutionY) if steps[0][0] == 'convolution' else x
      output: ends(steps[-1])[1]
    require:
      The problems must be ones that MIOpen fuses: fuses(steps, x, y)
      The tensors must fit the convolution: >-
        steps[0][0] != 'convolution' or convolution_operands(steps[0][1], steps[0][2], first)
    value: >-
      ({ends(steps[0])[0]: x, output: y} | dict(pair for step in steps for pair in step_parameters(step, x, y)),
      (output, *(key for step in steps if step[0] == 'batch norm' for key in batch_norm_outputs(step[1]))))

  problem_operands:
    takes: {steps: any}
    cached: true
    let:
      kind: steps[0][0] if len(steps) == 1 else 'fused'
      direction: steps[0][1]
      tensors: dict(steps[0][3])
    require:
      The problem must have been created by rocbind: len(steps) > 0
    value: >-
      convolution_operands(direction, steps[0][2], tensors) if kind == 'convolution'
      else softmax_operands(direction, steps[0][2], tensors, layout_for(tensors, miopenTensorSoftmaxY))
      if kind == 'softmax'
      else attention_operands(
      direction, tensors, layout_for(tensors, miopenTensorMhaQ), layout_for(tensors, miopenTensorMhaK))
      if kind == 'attention' else fused_operands(steps)
