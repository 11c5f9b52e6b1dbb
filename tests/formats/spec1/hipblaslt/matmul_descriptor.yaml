summary: What a matmul computes, with its epilogue and its scales.

enums:
  Epilogue:
    summary: What a matmul does to its result before storing it.
    prefix: HIPBLASLT_EPILOGUE_
  MatmulMatrixScale:
    summary: How many elements share a scale factor, and the factor's type.
    prefix: HIPBLASLT_MATMUL_MATRIX_SCALE_
    omit: ["*_END"]
    names: {HIPBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F: BLK128X128_32F}
  MatmulDescriptorAttribute:
    type: hipblasLtMatmulDescAttributes_t
    prefix: HIPBLASLT_MATMUL_DESC_
    omit: ["*_MAX"]

classes:
  MatmulDescriptor:
    summary: The settings of `matmul`. It keeps alive the device arrays that it is given.
    type: hipblasLtMatmulDesc_t
    create: hipblasLtMatmulDescCreate
    destroy: hipblasLtMatmulDescDestroy
    notes: {compute_type: null}
    facts:
      # The step that turns a stored shape into the one that is read.
      a_step: 1 if self.transpose_a == HIPBLAS_OP_N else -1
      b_step: 1 if self.transpose_b == HIPBLAS_OP_N else -1

      sum_type: >-
        'float64' if self.compute_type == HIPBLAS_COMPUTE_64F
        else 'int32' if self.compute_type == HIPBLAS_COMPUTE_32I else 'float32'
      scalar_type: "'float16' if self.compute_type == HIPBLAS_COMPUTE_16F else self.sum_type"
      alpha_per_row: self.pointer_mode != HIPBLASLT_POINTER_MODE_HOST

      writes_bias: >-
        self.epilogue in (HIPBLASLT_EPILOGUE_DGELU_BGRAD, HIPBLASLT_EPILOGUE_BGRADA,
                          HIPBLASLT_EPILOGUE_BGRADB)
      uses_bias: self.writes_bias or self.epilogue & HIPBLASLT_EPILOGUE_BIAS != 0
      uses_aux: self.epilogue & (HIPBLASLT_EPILOGUE_GELU_AUX - HIPBLASLT_EPILOGUE_GELU) != 0
      reads_aux: self.epilogue in (HIPBLASLT_EPILOGUE_DGELU, HIPBLASLT_EPILOGUE_DGELU_BGRAD)
      written: >-
        ('amax_d_pointer', *('bias_pointer',) * self.writes_bias,
         *('epilogue_aux_pointer',) * (self.uses_aux and not self.reads_aux))

      scales_inputs: self.a_scale_pointer.address != 0 or self.b_scale_pointer.address != 0
      scales_result: self.c_scale_pointer.address != 0 or self.d_scale_pointer.address != 0
      # All that decides which kernels can serve.
      settings: >-
        (self.compute_type, self.compute_input_type_a_ext, self.compute_input_type_b_ext,
         self.a_step, self.b_step, self.pointer_mode, self.epilogue, self.bias_data_type,
         self.epilogue_aux_data_type, self.scales_inputs, self.a_scale_mode, self.b_scale_mode,
         self.scales_result, self.amax_d_pointer.address != 0)
    methods:
      hipblasLtMatmulDescCreate:
        summary: Multiply and accumulate in `compute_type`, which also types alpha and beta.
        remember: {compute_type: computeType}
        # The library leaves these two uninitialised.
        assign: {compute_input_type_a_ext: null, compute_input_type_b_ext: null}
    attributes:
      - get: hipblasLtMatmulDescGetAttribute
        set: hipblasLtMatmulDescSetAttribute
        members:
          HIPBLASLT_MATMUL_DESC_POINTER_MODE:
            {type: int32_t, holds: PointerMode, summary: Where alpha and beta are.}
          HIPBLASLT_MATMUL_DESC_TRANSA:
            {name: transpose_a, type: int32_t, holds: Operation, summary: How `a` is read.}
          HIPBLASLT_MATMUL_DESC_TRANSB:
            {name: transpose_b, type: int32_t, holds: Operation, summary: How `b` is read.}
          HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_A_EXT: &optional_type
            summary: The type to which `a` is converted for its products; with None, its own.
            type: int32_t
            holds: DataType
            none: 255
          HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_B_EXT:
            <<: *optional_type
            summary: The type to which `b` is converted for its products; with None, its own.

          HIPBLASLT_MATMUL_DESC_EPILOGUE:
            {type: uint32_t, holds: Epilogue, summary: What is done to the result.}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG0_EXT: &activation_argument
            {type: float, unreadable: true, initial: 0.0, summary: The lower limit of a clamp.}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG1_EXT:
            {<<: *activation_argument, summary: The upper limit of a clamp.}
          HIPBLASLT_MATMUL_DESC_BIAS_POINTER: &input
            summary: The bias, an item for each row of `d`; or where its gradient is written.
            type: void*
            access: read
          HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
            <<: *optional_type
            summary: The type of the bias; with None it follows from the matrices' types.
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER: &unreadable_input
            <<: *input
            summary: What a forward epilogue saves for its gradient, the activation's input.
            unreadable: true
            initial: None
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD: &count
            summary: The elements from one saved column to the next.
            type: int64_t
            min: 0
            max: 0xFFFFFFFF
            unreadable: true
            initial: 0
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
            {<<: *count, summary: The elements from one saved matrix to the next.}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE:
            {<<: *optional_type, summary: "The type of what is saved; with None, that of `d`."}

          HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER: {<<: *input, summary: What `a` is multiplied by.}
          HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER: {<<: *input, summary: What `b` is multiplied by.}
          HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER: &factor
            {<<: *unreadable_input, dtype: float32, bytes: 4, summary: What `c` is multiplied by.}
          HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER:
            {<<: *factor, summary: What the result is multiplied by before it is stored.}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER:
            {<<: *factor, summary: "The library ignores it, so `matmul` takes only None."}
          HIPBLASLT_MATMUL_DESC_A_SCALE_MODE: &scale_mode
            summary: What `a_scale_pointer` holds.
            type: int32_t
            holds: MatmulMatrixScale
            unreadable: true
            initial: HIPBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F
          HIPBLASLT_MATMUL_DESC_B_SCALE_MODE:
            {<<: *scale_mode, summary: What `b_scale_pointer` holds.}
          HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER:
            summary: Where the largest magnitude of the unscaled result goes.
            type: void*
            access: write
            dtype: float32
            bytes: 4
