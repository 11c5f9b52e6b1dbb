summary: What the tensors of a convolution must look like, which MIOpen leaves unchecked.

# A `geometry` is (is transposed, group count, one (pad, stride, dilation) for each spatial axis).
formulas:
  lies:
    summary: How a tensor lies in memory, as a value that outlasts its descriptor.
    takes: {tensor: TensorDescriptor}
    require:
      A vectorized layout cannot be used here: not tensor.vectorized
    value: layout_of(tensor.dtype, tensor.shape, tensor.strides)

  usual_strides:
    summary: Kernels go astray unless the axes of size 1 have these strides too.
    takes: {shape: any, channels_last: any}
    cached: true
    let:
      moved: packed((shape[0], *shape[2:], *shape[1:2]))
    value: (moved[0], 1, *moved[1:-1]) if channels_last else packed(shape)

  as_laid:
    summary: The same tensor, with its usual strides.
    takes: {tensor: TensorDescriptor, channels_last: any}
    let:
      strides: usual_strides(tensor.shape, channels_last)
      is_usual: tensor.layout.strides == strides and not tensor.vectorized
    require:
      The tensors must all be contiguous, or all be channels-last with no gaps: >-
        is_usual or lies(tensor).strides == tidy_strides(tensor.shape, strides)
      A tensor with a cast type needs the usual strides on its axes of size 1: >-
        is_usual or not tensor.cast
    value: tensor if is_usual else TensorDescriptor(tensor.dtype, tensor.shape, strides)

  convolved_sizes:
    summary: The spatial sizes that a plain convolution gives; under 1 where `w` is too large.
    takes: {geometry: any, shape: any, w: Layout}
    value: >-
      tuple((size + 2 * pad - dilation * (width - 1) - 1) // stride + 1
      for (pad, stride, dilation), size, width in zip(geometry[2], shape[2:], w.shape[2:]))

  output_channels:
    summary: The channels of the output, once `w` is known to suit `x`.
    takes: {geometry: any, x: Layout, w: Layout}
    let:
      transposed: geometry[0]
      groups: geometry[1]
      spatial_dim: len(geometry[2])
    require:
      x and w need two dimensions more than the convolution has: >-
        len(x.shape) == len(w.shape) == spatial_dim + 2
      The group count must divide the first size of w: w.shape[0] % groups == 0
      w must match the channels of x: >-
        x.shape[1] == (w.shape[0] if transposed else w.shape[1] * groups)
      w must be no larger than x with its padding: >-
        transposed or min(convolved_sizes(geometry, x.shape, w)) > 0
    value: w.shape[1] * groups if transposed else w.shape[0]

  is_output_shape:
    summary: A transposed convolution has several, which differ in their output padding.
    takes: {geometry: any, x: Layout, w: Layout, shape: any}
    value: >-
      shape[:2] == (x.shape[0], output_channels(geometry, x, w)) and len(shape) == len(x.shape)
      and (convolved_sizes(geometry, shape, w) == x.shape[2:] if geometry[0]
      else convolved_sizes(geometry, x.shape, w) == shape[2:])

  convolves:
    summary: Refuse tensors that a kernel would misread.
    takes: {geometry: any, x: Layout, w: Layout, y: Layout}
    cached: true
    let:
      is_float8: "'float8' in x.dtype or 'float8' in y.dtype"
    require:
      MIOpen convolves over 2 or 3 dimensions: len(geometry[2]) in (2, 3)
      y must have the shape that x and w give: is_output_shape(geometry, x, w, y.shape)
      x, w and y must have one type, but int8 may give int32 or float32: >-
        x.dtype == w.dtype == y.dtype or (is_float8 and 'float8' in w.dtype)
        or (x.dtype == w.dtype == 'int8' and y.dtype in ('int32', 'float32'))
      # Only the naive kernels read strides, and MIOpen chooses a kernel without regard to gaps.
      x, w and y must all be contiguous, or all be channels-last with no gaps: >-
        all(each.contiguous for each in (x, w, y))
        or all(each.strides == tidy_strides(each.shape, usual_strides(each.shape, true))
        for each in (x, w, y))
