<twin: summary

enums:
  <twin: [Epilogue, MatmulMatrixScale, MatmulDescriptorAttribute]
  MatmulMatrixScale: {omit: ["*_END"]}
  MatmulDescriptorAttribute: {omit: ["*_MAX"]}

classes:
  <twin: MatmulDescriptor
  MatmulDescriptor:
    notes: {compute_type: null}
    facts:
      <twin: [a_step, b_step, uses_bias]
      sum_type: >-
        'float64' if self.compute_type == HIPBLAS_COMPUTE_64F
        else 'int32' if self.compute_type == HIPBLAS_COMPUTE_32I else 'float32'
      scalar_type: "'float16' if self.compute_type == HIPBLAS_COMPUTE_16F else self.sum_type"
      alpha_per_row: self.pointer_mode != HIPBLASLT_POINTER_MODE_HOST
      writes_bias: >-
        self.epilogue in (HIPBLASLT_EPILOGUE_DGELU_BGRAD, HIPBLASLT_EPILOGUE_BGRADA,
                          HIPBLASLT_EPILOGUE_BGRADB)
      uses_aux: self.epilogue & (HIPBLASLT_EPILOGUE_GELU_AUX - HIPBLASLT_EPILOGUE_GELU) != 0
      reads_aux: self.epilogue in (HIPBLASLT_EPILOGUE_DGELU, HIPBLASLT_EPILOGUE_DGELU_BGRAD)
      written: >-
        ('amax_d_pointer', *('bias_pointer',) * self.writes_bias,
         *('epilogue_aux_pointer',) * (self.uses_aux and not self.reads_aux))
    methods:
      hipblasLtMatmulDescCreate:
        summary: Multiply and accumulate in `compute_type`, which also types alpha and beta.
        remember: {compute_type: computeType}
        # The library leaves these two uninitialised.
        assign: {compute_input_type_a_ext: null, compute_input_type_b_ext: null}
    attributes:
      - members:
          <twin:
            ["*_POINTER_MODE", "*_TRANS[AB]", "*_EPILOGUE", "*_BIAS_POINTER", "*_DATA_TYPE",
             "*_AUX_POINTER", "*_AUX_LD", "*_AUX_BATCH_STRIDE", "*_[ABCD]_SCALE_POINTER",
             "*_AUX_SCALE_POINTER", "*_[AB]_SCALE_MODE", "*_AMAX_D_POINTER"]
          HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_A_EXT: &input_type
            summary: The type to which `a` is converted for its products; with None, its own.
            type: int32_t
            holds: DataType
            none: 255
          HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_B_EXT:
            <<: *input_type
            summary: The type to which `b` is converted for its products; with None, its own.
          HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG0_EXT: &activation_argument
            {type: float, unreadable: true, initial: 0.0, summary: The lower limit of a clamp.}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG1_EXT:
            {<<: *activation_argument, summary: The upper limit of a clamp.}

          HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE: {none: 255}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
            <<: &unset {unreadable: true, initial: None}
            summary: What a forward epilogue saves for its gradient, the activation's input.
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
            <<: &count {max: 0xFFFFFFFF, unreadable: true, initial: 0}
            summary: The elements from one saved column to the next.
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
            {<<: *count, summary: The elements from one saved matrix to the next.}
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE:
            {none: 255, summary: "The type of what is saved; with None, that of `d`."}
          HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER: &factor {<<: *unset, dtype: float32, bytes: 4}
          HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER: *factor
          HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER:
            {<<: *factor, summary: "The library ignores it, so `matmul` takes only None."}
          HIPBLASLT_MATMUL_DESC_A_SCALE_MODE: &scale_mode
            {unreadable: true, initial: HIPBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F}
          HIPBLASLT_MATMUL_DESC_B_SCALE_MODE: *scale_mode
