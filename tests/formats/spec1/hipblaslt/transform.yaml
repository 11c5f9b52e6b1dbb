summary: Scaled sums of matrices, which also convert their order.

enums:
  MatrixTransformDescriptorAttribute:
    type: hipblasLtMatrixTransformDescAttributes_t
    prefix: HIPBLASLT_MATRIX_TRANSFORM_DESC_

formulas:
  input_fits:
    summary: The library takes the type and the batch from a alone, and the shape from c alone.
    takes: {x: MatrixLayout, step: any, c: MatrixLayout}
    value: >-
      x.matrix[::step] == c.matrix and x.dtype == c.dtype and x.batch == c.batch
      and (c.batch == 1 or x.strided_batch_offset == c.strided_batch_offset)

classes:
  MatrixTransformDescriptor:
    summary: The settings of `matrix_transform`.
    type: hipblasLtMatrixTransformDesc_t
    create: hipblasLtMatrixTransformDescCreate
    destroy: hipblasLtMatrixTransformDescDestroy
    facts:
      scalar_type: dtype(self.scale_type)
      on_device: self.pointer_mode == HIPBLASLT_POINTER_MODE_DEVICE
      # The step that turns a stored shape into the one that is read.
      a_step: 1 if self.transpose_a == HIPBLAS_OP_N else -1
      b_step: 1 if self.transpose_b == HIPBLAS_OP_N else -1
    methods:
      hipblasLtMatrixTransformDescCreate:
        summary: Sum in `scale_type`, which is also the type of alpha and beta.
    attributes:
      - get: hipblasLtMatrixTransformDescGetAttribute
        set: hipblasLtMatrixTransformDescSetAttribute
        members:
          HIPBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE:
            {type: int32_t, holds: DataType, summary: "The type of alpha, beta and the sum."}
          HIPBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE:
            {type: int32_t, holds: PointerMode, summary: Where alpha and beta are.}
          HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA:
            {name: transpose_a, type: int32_t, holds: Operation, summary: How `a` is read.}
          HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSB:
            {name: transpose_b, type: int32_t, holds: Operation, summary: How `b` is read.}

functions:
  hipblasLtMatrixTransform:
    summary: "Compute `c = alpha * op(a) + beta * op(b)`. With beta 0, `b` may be None."
    parameters:
      alpha: &scalar {scalar: transformDesc.scalar_type, on_device: transformDesc.on_device}
      beta: *scalar
      B: {needed: transformDesc.on_device or beta != 0}
      C: {in_place: [A, B]}
    require:
      A transform takes the HOST or the DEVICE pointer mode: >-
        transformDesc.on_device or transformDesc.pointer_mode == HIPBLASLT_POINTER_MODE_HOST
      a, as transpose_a reads it, must have the shape, type, batch count and batch offset of c: >-
        input_fits(A, transformDesc.a_step, C)
      b, as transpose_b reads it, must have the shape, type, batch count and batch offset of c: >-
        B is None or input_fits(B, transformDesc.b_step, C)
      a, b and c must each span at most 2 ** 32 elements: >-
        max(A.nbytes, C.nbytes, 0 if B is None else B.nbytes) <= C.item_size * 0x100000000
      To be c itself, a must have its layout and not be transposed: >-
        A.address != C.address or 0 in C.shape
        or (transformDesc.a_step, A.settings) == (1, C.settings)
      To be c itself, b must have its layout and not be transposed: >-
        B is None or B.address != C.address or 0 in C.shape
        or (transformDesc.b_step, B.settings) == (1, C.settings)
      a, b and c must be aligned to their elements: >-
        A.alignment >= A.item_size and C.alignment >= C.item_size
        and (B is None or B.alignment >= B.item_size)
