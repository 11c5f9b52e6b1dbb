summary: Element-wise operations on tensors.

enums:
  TensorOp: {prefix: miopenTensorOp}

functions:
  miopenSetTensor: &fill
    summary: Set every element of `y` to `alpha`.
    parameters:
      y: {has: {contiguous: any}}
      alpha: {scalar: y.dtype, default: required}
    require:
      A tensor with gaps may have at most 5 axes: y.dense or len(y.axes) <= 5
      A tensor must span under 2^31 elements: y.span < 0x80000000
      MIOpen would take two axes with these strides for one: y.flattens
    corrections:
      rocbind's kernel serves float64, which MIOpen lacks:
        when: y.dtype == 'float64'
        by: own_set_tensor
  miopenScaleTensor:
    <<: *fill
    summary: Multiply `y` by `alpha`.
    corrections:
      rocbind's kernel serves bfloat16 and float64, and float16, to which MIOpen rounds alpha:
        when: y.dtype in ('bfloat16', 'float64', 'float16')
        by: own_scale_tensor
  miopenTransformTensor:
    summary: "Compute `y = alpha * x + beta * y`, where the two may differ in layout."
    let:
      # For int8 this is another operation: a copy that pads or trims the channels.
      copies: y.dtype == 'int8'
      scalar_type: "'float32' if copies else y.dtype"
    parameters:
      alpha: {scalar: scalar_type}
      beta: {scalar: scalar_type}
      x: {has: {contiguous: any}}
      y: {has: {contiguous: any, dtype: x.dtype}}
    require:
      The shapes must be equal, except for the channels of int8 tensors: >-
        x.shape == y.shape
        or copies and x.rank > 2 and x.shape[0] == y.shape[0] and x.shape[2:] == y.shape[2:]
      An int8 tensor must be contiguous, with alpha 1 and beta 0: >-
        not copies or x.contiguous and y.contiguous and alpha == 1 and beta == 0
      Tensors with gaps or different layouts may have at most 5 axes: >-
        len(y.axes) <= 5 or y.dense and x.layout.strides == y.layout.strides
      A tensor must span under 2^31 elements: max(x.span, y.span) < 0x80000000
      MIOpen would take two axes with these strides for one: x.flattens and y.flattens
    corrections:
      rocbind's kernel serves bfloat16 and float64, and float16 with scalars, which could overflow:
        when: >-
          y.dtype in ('bfloat16', 'float64') or y.dtype == 'float16' and (alpha != 1 or beta != 0)
        by: own_transform_tensor
  miopenOpTensor:
    summary: >-
      Compute `c = op(alpha1 * a, alpha2 * b) + beta * c`, where `b` is broadcast.
      MIN and MAX give `b` where either is NaN.
    parameters:
      tensorOp: {name: op}
      A: {has: {contiguous: any}}
      B: {has: {contiguous: any, dtype: A.dtype}}
      C: {has: {contiguous: any, dtype: A.dtype, shape: A.shape}, in_place: [A, B]}
    require:
      The rank must be at most 5: A.rank <= 5
      Each size of b must be that of a, or 1, and the ranks equal: >-
        B.rank == A.rank and all(size in (1, full) for size, full in zip(B.shape, A.shape))
      A tensor must span under 2^31 elements: max(A.span, B.span, C.span) < 0x80000000
      # Each rank has kernels of its own, which honour different strides.
      At rank 2 and 3 the tensors must have exactly the row-major strides: >-
        A.rank not in (2, 3)
        or B.contiguous and all(each.layout.strides == packed(each.shape) for each in (A, C))
      Above rank 3 the tensors must be row-major or, at rank 4, dense and all alike: >-
        A.rank < 4
        or A.row_major and B.row_major and C.row_major
        or A.rank == 4 and A.dense and A.shape == B.shape and A.strides == B.strides == C.strides
      At rank 4 a b of one element needs a and c without gaps: >-
        A.rank != 4 or B.size > 1 or A.dense and C.dense
      Integer tensors need whole scalars that their type and float32 hold exactly: >-
        'int' not in A.dtype or alpha1 % 1 == alpha2 % 1 == beta % 1 == 0
        and max(abs(alpha1), abs(alpha2), abs(beta)) <= 0x1000000
        and (A.dtype != 'int8' or max(abs(alpha1), abs(alpha2), abs(beta)) <= 127)
    corrections:
      rocbind's kernel serves bfloat16, and float16 and float64 with scalars, which MIOpen rounds:
        when: >-
          A.dtype == 'bfloat16'
          or A.dtype in ('float16', 'float64') and (alpha1 != 1 or alpha2 != 1 or beta != 0)
        by: own_op_tensor
