summary: What a matmul computes, with its epilogue and its scales.

enums:
  Epilogue:
    summary: What a matmul does to its result before storing it.
    prefix: CUBLASLT_EPILOGUE_
  FillMode: {type: cublasFillMode_t, prefix: CUBLAS_FILL_MODE_}
  MatmulMatrixScale:
    summary: How many elements share a scale factor, and the factor's type.
    prefix: CUBLASLT_MATMUL_MATRIX_SCALE_
    omit: ["*_END", "*_RESERVED"]
    names: {CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F: BLK128X128_32F}
  MatmulBatchInvarianceFlags: {prefix: CUBLASLT_BATCH_INVARIANCE_}
  MatmulDescriptorAttribute: {type: cublasLtMatmulDescAttributes_t, prefix: CUBLASLT_MATMUL_DESC_}

classes:
  MatmulDescriptor:
    summary: The settings of `matmul`. It keeps alive the device arrays that it is given.
    type: cublasLtMatmulDesc_t
    create: cublasLtMatmulDescCreate
    destroy: cublasLtMatmulDescDestroy
    facts:
      # The step that turns a stored shape into the one that is read.
      a_step: -1 if self.transpose_a in (CUBLAS_OP_T, CUBLAS_OP_C) else 1
      b_step: -1 if self.transpose_b in (CUBLAS_OP_T, CUBLAS_OP_C) else 1
      c_step: -1 if self.transpose_c in (CUBLAS_OP_T, CUBLAS_OP_C) else 1

      alpha_per_group: cublasLtGetVersion() >= 130200 and self.alpha_batch_stride != 0
      beta_per_group: cublasLtGetVersion() >= 130200 and self.beta_batch_stride != 0
      group_stride: max(self.alpha_batch_stride, self.beta_batch_stride) if cublasLtGetVersion() >= 130200 else 0
      alpha_type: "'pointer' if self.alpha_per_group else dtype(self.scale_type)"
      beta_type: "'pointer' if self.beta_per_group else dtype(self.scale_type)"
      alpha_on_device: self.pointer_mode != CUBLASLT_POINTER_MODE_HOST
      alpha_per_row: self.alpha_on_device and self.pointer_mode != CUBLASLT_POINTER_MODE_DEVICE
      beta_per_row: self.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR
      beta_on_device: self.beta_per_row or self.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE
      ignores_beta: self.pointer_mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO

      writes_bias: >-
        self.epilogue in (CUBLASLT_EPILOGUE_DRELU_BGRAD, CUBLASLT_EPILOGUE_DGELU_BGRAD,
                          CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB)
      uses_bias: self.writes_bias or self.epilogue & CUBLASLT_EPILOGUE_BIAS != 0
      aux_is_mask: >-
        self.epilogue in (CUBLASLT_EPILOGUE_RELU_AUX, CUBLASLT_EPILOGUE_RELU_AUX_BIAS,
                          CUBLASLT_EPILOGUE_DRELU, CUBLASLT_EPILOGUE_DRELU_BGRAD)
      uses_aux: >-
        self.aux_is_mask
        or self.epilogue in (CUBLASLT_EPILOGUE_GELU_AUX, CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
                             CUBLASLT_EPILOGUE_DGELU, CUBLASLT_EPILOGUE_DGELU_BGRAD)
      reads_aux: >-
        self.epilogue in (CUBLASLT_EPILOGUE_DRELU, CUBLASLT_EPILOGUE_DRELU_BGRAD,
                          CUBLASLT_EPILOGUE_DGELU, CUBLASLT_EPILOGUE_DGELU_BGRAD)
      written: >-
        ('amax_d_pointer', 'epilogue_aux_amax_pointer', 'd_out_scale_pointer',
         *('bias_pointer',) * self.writes_bias,
         *('epilogue_aux_pointer',) * (self.uses_aux and not self.reads_aux))
    methods:
      cublasLtMatmulDescCreate:
        summary: Multiply and accumulate in `compute_type`. Alpha and beta are of `scale_type`.
    attributes:
      - get: cublasLtMatmulDescGetAttribute
        set: cublasLtMatmulDescSetAttribute
        members:
          CUBLASLT_MATMUL_DESC_COMPUTE_TYPE:
            summary: The precision of the products and their sums. It leaves `scale_type` alone.
            type: int32_t
            holds: ComputeType
          CUBLASLT_MATMUL_DESC_SCALE_TYPE:
            {type: int32_t, holds: DataType, summary: The type of alpha and beta.}
          CUBLASLT_MATMUL_DESC_POINTER_MODE:
            {type: int32_t, holds: PointerMode, summary: Where alpha and beta are.}
          CUBLASLT_MATMUL_DESC_TRANSA:
            {name: transpose_a, type: int32_t, holds: Operation, summary: How `a` is read.}
          CUBLASLT_MATMUL_DESC_TRANSB:
            {name: transpose_b, type: int32_t, holds: Operation, summary: How `b` is read.}
          CUBLASLT_MATMUL_DESC_TRANSC:
            {name: transpose_c, type: int32_t, holds: Operation, summary: How `c` is read.}
          CUBLASLT_MATMUL_DESC_FILL_MODE:
            {type: int32_t, holds: FillMode, summary: Which triangle of `d` is computed.}
          CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET:
            summary: How many multiprocessors the heuristics plan for; 0 means all.
            type: int32_t
            min: 0
          CUBLASLT_MATMUL_DESC_FAST_ACCUM:
            summary: Whether a float8 matmul trades the precision of its sums for speed.
            type: int8_t
            holds: bool
          CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR:
            summary: How the compute type is emulated. It is kept alive, not copied.
            type: cublasLtEmulationDesc_t
          CUBLASLT_MATMUL_DESC_BATCH_INVARIANCE_FLAGS:
            summary: Whether a row of the result may depend on how many others there are.
            type: cublasLtMatmulBatchInvarianceFlags_t

          CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE: &count
            summary: The elements from one matrix's alpha vector to the next one's.
            type: int64_t
            min: 0
          CUBLASLT_MATMUL_DESC_ALPHA_BATCH_STRIDE:
            {<<: *count, summary: "If 1, alpha is an array of addresses, one for each group."}
          CUBLASLT_MATMUL_DESC_BETA_BATCH_STRIDE:
            {<<: *count, summary: "If 1, beta is an array of addresses, one for each group."}

          CUBLASLT_MATMUL_DESC_EPILOGUE:
            {type: uint32_t, holds: Epilogue, summary: What is done to the result.}
          CUBLASLT_MATMUL_DESC_BIAS_POINTER: &input
            summary: The bias, an item for each row of `d`; or where its gradient is written.
            type: void*
            access: read
          CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE:
            {<<: *count, summary: The elements from one matrix's bias to the next one's.}
          CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE: &optional_type
            summary: The type of the bias; with None it follows from the matrices' types.
            type: int32_t
            holds: DataType
            none: -1
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
            <<: *input
            summary: "What a forward epilogue saves for its gradient: ReLU's bits or GELU's input."
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
            {<<: *count, summary: "The elements, or bits, from one saved column to the next."}
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
            {<<: *count, summary: "The elements, or bits, from one saved matrix to the next."}
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE:
            {<<: *optional_type, summary: "The type of GELU's saved input; with None, that of `d`."}

          CUBLASLT_MATMUL_DESC_A_SCALE_POINTER: {<<: *input, summary: What `a` is multiplied by.}
          CUBLASLT_MATMUL_DESC_B_SCALE_POINTER: {<<: *input, summary: What `b` is multiplied by.}
          CUBLASLT_MATMUL_DESC_C_SCALE_POINTER: {<<: *input, summary: What `c` is multiplied by.}
          CUBLASLT_MATMUL_DESC_D_SCALE_POINTER:
            {<<: *input, summary: What the result is multiplied by before it is stored.}
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER:
            {<<: *input, summary: What GELU's input is multiplied by before it is saved.}
          CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER:
            {type: void*, access: write, summary: Where the factors of the blocks of `d` go.}
          CUBLASLT_MATMUL_DESC_A_SCALE_MODE: &scale_mode
            {type: int32_t, holds: MatmulMatrixScale, summary: What `a_scale_pointer` holds.}
          CUBLASLT_MATMUL_DESC_B_SCALE_MODE:
            {<<: *scale_mode, summary: What `b_scale_pointer` holds.}
          CUBLASLT_MATMUL_DESC_C_SCALE_MODE:
            {<<: *scale_mode, summary: What `c_scale_pointer` holds.}
          CUBLASLT_MATMUL_DESC_D_SCALE_MODE:
            {<<: *scale_mode, summary: What `d_scale_pointer` holds.}
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE:
            {<<: *scale_mode, summary: What `epilogue_aux_scale_pointer` holds.}
          CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE:
            {<<: *scale_mode, summary: What `d_out_scale_pointer` holds.}
          CUBLASLT_MATMUL_DESC_AMAX_D_POINTER: &amax
            summary: Where the largest magnitude of the unscaled result goes.
            type: void*
            access: write
            dtype: float32
            bytes: 4
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER:
            {<<: *amax, summary: Where the largest magnitude of GELU's unscaled input goes.}
