summary: What can be fused, by a fusion plan or by fused problems alike.

# An `operation` starts with (kind, direction, setting). The setting of a convolution is its
# geometry, and that of an activation or a batch norm is its mode.
formulas:
  statistics:
    summary: The layout of a batch norm's scale, bias and statistics.
    takes: {x: Layout, mode: any}
    value: >-
      layout_of('float32', per_channel(x.shape) if mode == miopenBNSpatial else (1, *x.shape[1:]), null)

  bias_of:
    takes: {y: Layout}
    value: layout_of(y.dtype, per_channel(y.shape), null)

  fuses:
    summary: Refuse what a fused kernel would get wrong, for the input `x` and the output `y`.
    takes: {operations: any, x: Layout, y: Layout}
    cached: true
    let:
      chain: tuple(each[:2] for each in operations)
      settings: dict((each[0], each[2]) for each in operations)
      activation: ('activation', miopenProblemDirectionForward)
      inference: ('batch norm', miopenProblemDirectionInference)
      convolution: ('convolution', miopenProblemDirectionForward)
      longest: (convolution, ('bias', miopenProblemDirectionForward), inference, activation)
      backward: >-
        (('batch norm', miopenProblemDirectionBackward), ('activation', miopenProblemDirectionBackward))
      geometry: settings['convolution'] if convolution in chain else (false, 1)
      training: (('batch norm', miopenProblemDirectionForward), activation)
    require:
      # MIOpen also takes a repeated or misplaced operation, and runs each once in its own order.
      ? >-
        MIOpen fuses a forward convolution with a bias, a batch norm inference and an activation,
        each optional and in this order, or a batch norm with an activation of the same direction
      : >-
        chain in ((inference, activation), training, backward)
        or chain[:1] == (convolution,) and chain == tuple(each for each in longest if each in chain)
      A transposed convolution cannot be fused: not geometry[0]
      MIOpen's fused kernel for contiguous float32 ignores groups: >-
        geometry[1] == 1 or x.dtype != 'float32' or not (x.contiguous and y.contiguous)
      A fused batch norm needs a contiguous float32 or float16 tensor of rank 4: >-
        'batch norm' not in settings
        or y.contiguous and len(y.shape) == 4 and y.dtype in ('float32', 'float16')
      Statistics need more than one value each: >-
        chain not in (training, backward)
        or prod(x.shape) > prod(statistics(x, settings['batch norm']).shape)
      # Its sum over a work-group drops terms unless that is a power of two. Only CDNA sums otherwise.
      MIOpen's fused SPATIAL gradient is wrong for images of 513 to 960 pixels: >-
        chain != backward or settings['batch norm'] != miopenBNSpatial
        or not 512 < prod(x.shape[2:]) <= 960
      MIOpen's gradient of POWER ignores dy: >-
        chain != backward or settings['activation'] != miopenActivationPOWER
      MIOpen counts these elements in 31 bits: max(prod(x.shape), prod(y.shape)) <= 0x7FFFFFFF
