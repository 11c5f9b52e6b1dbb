summary: Emulation of floating-point types with narrower ones.

enums:
  EmulationStrategy: {type: cublasEmulationStrategy_t, prefix: CUBLAS_EMULATION_STRATEGY_}
  EmulationMantissaControl:
    type: cudaEmulationMantissaControl_t
    prefix: CUDA_EMULATION_MANTISSA_CONTROL_
  EmulationSpecialValuesSupport:
    type: cudaEmulationSpecialValuesSupport_t
    prefix: CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_
    flags: true
  EmulationDescriptorAttribute:
    type: cublasLtEmulationDescAttributes_t
    prefix: CUBLASLT_EMULATION_DESC_

classes:
  EmulationDescriptor:
    summary: When a matmul emulates its compute type, and how exactly.
    type: cublasLtEmulationDesc_t
    create: cublasLtEmulationDescCreate
    destroy: cublasLtEmulationDescDestroy
    methods:
      cublasLtEmulationDescCreate: {summary: Start from the library's defaults.}
    attributes:
      - get: cublasLtEmulationDescGetAttribute
        set: cublasLtEmulationDescSetAttribute
        members:
          CUBLASLT_EMULATION_DESC_STRATEGY:
            {type: int32_t, holds: EmulationStrategy, summary: When to emulate.}
          CUBLASLT_EMULATION_DESC_SPECIAL_VALUES_SUPPORT:
            summary: Which of infinity and NaN must come through.
            type: int32_t
            holds: EmulationSpecialValuesSupport
          CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_CONTROL:
            summary: Whether the data decide how many mantissa bits are kept.
            name: mantissa_control
            type: int32_t
            holds: EmulationMantissaControl
          CUBLASLT_EMULATION_DESC_FIXEDPOINT_MAX_MANTISSA_BIT_COUNT:
            summary: The most mantissa bits to keep; 0 leaves it to the library.
            name: max_mantissa_bit_count
            type: int32_t
            min: 0
          CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_OFFSET:
            summary: What is added to the number of bits that the data call for.
            name: mantissa_bit_offset
            type: int32_t
          CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_COUNT_POINTER:
            summary: Where an emulating matmul writes how many bits it kept, or -1 if it fell back.
            name: mantissa_bit_count_pointer
            type: void*
            access: write
            dtype: int32
            bytes: 4
