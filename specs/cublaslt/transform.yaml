summary: Scaled sums of matrices, which also convert their order and type.

enums:
  MatrixTransformDescriptorAttribute:
    type: cublasLtMatrixTransformDescAttributes_t
    prefix: CUBLASLT_MATRIX_TRANSFORM_DESC_

classes:
  MatrixTransformDescriptor:
    summary: The settings of `matrix_transform`.
    type: cublasLtMatrixTransformDesc_t
    create: cublasLtMatrixTransformDescCreate
    destroy: cublasLtMatrixTransformDescDestroy
    facts:
      scalar_type: dtype(self.scale_type)
      on_device: self.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE
      # The step that turns a stored shape into the one that is read.
      a_step: -1 if self.transpose_a in (CUBLAS_OP_T, CUBLAS_OP_C) else 1
      b_step: -1 if self.transpose_b in (CUBLAS_OP_T, CUBLAS_OP_C) else 1
    methods:
      cublasLtMatrixTransformDescCreate:
        summary: Sum in `scale_type`, which is also the type of alpha and beta.
    attributes:
      - get: cublasLtMatrixTransformDescGetAttribute
        set: cublasLtMatrixTransformDescSetAttribute
        members:
          CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE:
            {type: int32_t, holds: DataType, summary: "The type of alpha, beta and the sum."}
          CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE:
            {type: int32_t, holds: PointerMode, summary: Where alpha and beta are.}
          CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA:
            {name: transpose_a, type: int32_t, holds: Operation, summary: How `a` is read.}
          CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB:
            {name: transpose_b, type: int32_t, holds: Operation, summary: How `b` is read.}

functions:
  cublasLtMatrixTransform:
    summary: "Compute `c = alpha * op(a) + beta * op(b)`. With beta 0, `b` may be None."
    parameters:
      alpha: &scalar {scalar: transformDesc.scalar_type, on_device: transformDesc.on_device}
      beta: *scalar
      B: {optional: not transformDesc.on_device and beta == 0}
      C: {in_place: [A, B]}
    require:
      # In the others, the library reads device addresses on the host.
      A transform takes the HOST or the DEVICE pointer mode: >-
        transformDesc.on_device or transformDesc.pointer_mode == CUBLASLT_POINTER_MODE_HOST
      A transform ignores Operation.CONJG: >-
        CUBLAS_OP_CONJG not in (transformDesc.transpose_a, transformDesc.transpose_b)
      The layouts must be strided batches: A.strided and C.strided and (B is None or B.strided)
      a, as transpose_a reads it, must have the shape and the batch count of c: >-
        A.matrix[::transformDesc.a_step] == C.matrix and A.batch == C.batch
      b, as transpose_b reads it, must have the shape and the batch count of c: >-
        B is None or (B.matrix[::transformDesc.b_step] == C.matrix and B.batch == C.batch)
      To be c itself, a must have its layout and not be transposed: >-
        not A.is_at(C) or 0 in C.shape
        or (transformDesc.a_step, A.dtype, A.order, A.strides) == (1, C.dtype, C.order, C.strides)
      To be c itself, b must have its layout and not be transposed: >-
        B is None or not B.is_at(C) or 0 in C.shape
        or (transformDesc.b_step, B.dtype, B.order, B.strides) == (1, C.dtype, C.order, C.strides)
      a, b and c must be aligned to their elements: >-
        A.aligned_to(A.item_size) and C.aligned_to(C.item_size) and (B is None or B.aligned_to(B.item_size))
      This call misreads the batch offset of a planar layout: >-
        C.batch == 1 or not (A.planar or C.planar or (B is not None and B.planar))
