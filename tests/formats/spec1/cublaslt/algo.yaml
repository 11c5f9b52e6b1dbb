summary: Matmul algorithms, with their settings and capabilities.

enums:
  MatmulTile: {prefix: CUBLASLT_MATMUL_TILE_, omit: &end ["*_END"]}
  MatmulStages: {prefix: CUBLASLT_MATMUL_STAGES_, omit: *end}
  MatmulInnerShape: {prefix: CUBLASLT_MATMUL_INNER_SHAPE_, omit: *end}
  ClusterShape: {prefix: CUBLASLT_CLUSTER_SHAPE_, omit: *end}
  ReductionScheme:
    summary: How the parts of a split sum are put together; also a set of such ways.
    prefix: CUBLASLT_REDUCTION_SCHEME_
    flags: true
  PointerModeMask: {prefix: CUBLASLT_POINTER_MODE_MASK_, flags: true}
  NumericalImplFlags:
    summary: The instructions and types with which an algorithm computes.
    prefix: CUBLASLT_NUMERICAL_IMPL_FLAGS_
    macros: true
    flags: true
  MatmulAlgoConfigAttribute:
    type: cublasLtMatmulAlgoConfigAttributes_t
    prefix: CUBLASLT_ALGO_CONFIG_
  MatmulAlgoCapAttribute: {type: cublasLtMatmulAlgoCapAttributes_t, prefix: CUBLASLT_ALGO_CAP_}

classes:
  MatmulAlgo:
    summary: One way to compute a matmul. It is a value, which can be copied and compared.
    create: cublasLtMatmulAlgoInit
    destroy: none
    facts:
      alignments: >-
        (self.min_alignment_a_bytes, self.min_alignment_b_bytes,
         self.min_alignment_c_bytes, self.min_alignment_d_bytes)
    methods:
      cublasLtMatmulAlgoInit:
        summary: The algorithm with an id from `matmul_algo_get_ids`, in its default settings.
        parameters: {algoId: {name: algo_id, min: 0}}
    attributes:
      - get: cublasLtMatmulAlgoConfigGetAttribute
        set: cublasLtMatmulAlgoConfigSetAttribute
        members:
          CUBLASLT_ALGO_CONFIG_ID: {type: int32_t, read_only: true, summary: Which algorithm it is.}
          CUBLASLT_ALGO_CONFIG_TILE_ID:
            {type: uint32_t, holds: MatmulTile, summary: One of `tile_ids`.}
          CUBLASLT_ALGO_CONFIG_STAGES_ID:
            {type: uint32_t, holds: MatmulStages, summary: One of `stages_ids`.}
          CUBLASLT_ALGO_CONFIG_SPLITK_NUM:
            {type: int32_t, min: 0, summary: Into how many parallel parts each sum is split.}
          CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME:
            summary: How the parts of a split sum are put together.
            type: uint32_t
            holds: ReductionScheme
            require: {reduction_scheme must be a single scheme: value & (value - 1) == 0}
          CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING:
            {type: uint32_t, summary: "If 1, thread blocks visit the tiles in another order."}
          CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION:
            {type: uint32_t, summary: "The algorithm's own setting, up to `custom_option_max`."}
          CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID:
            {type: uint16_t, holds: MatmulInnerShape, summary: The shape of its innermost product.}
          CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID:
            {type: uint16_t, holds: ClusterShape, summary: The shape of its clusters of blocks.}
      - get: cublasLtMatmulAlgoCapGetAttribute
        members:
          CUBLASLT_ALGO_CAP_SPLITK_SUPPORT: &support
            {type: int32_t, holds: bool, summary: Whether `splitk_num` may exceed 1.}
          CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT:
            {type: uint32_t, holds: bool, summary: Whether `cta_swizzling` may be 1.}
          CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT:
            {<<: *support, summary: Whether it takes strided batches.}
          CUBLASLT_ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT:
            {<<: *support, summary: Whether it takes batches of addresses.}
          CUBLASLT_ALGO_CAP_POINTER_ARRAY_GROUPED_SUPPORT:
            {<<: *support, summary: Whether it takes grouped layouts.}
          CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT:
            {<<: *support, summary: Whether `c` and `d` may differ.}
          CUBLASLT_ALGO_CAP_UPLO_SUPPORT:
            {<<: *support, summary: Whether it can compute one triangle alone.}
          CUBLASLT_ALGO_CAP_CUSTOM_MEMORY_ORDER:
            {<<: *support, summary: Whether it may want a tiled order.}
          CUBLASLT_ALGO_CAP_LD_NEGATIVE: {<<: *support, summary: Whether it takes a negative `ld`.}
          CUBLASLT_ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT:
            {<<: *support, summary: Whether it can emulate a compute type.}
          CUBLASLT_ALGO_CAP_TILE_IDS:
            {type: uint32_t, holds: MatmulTile, many: true, summary: The tiles that it has.}
          CUBLASLT_ALGO_CAP_STAGES_IDS:
            {type: uint32_t, holds: MatmulStages, many: true, summary: The stages that it has.}
          CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX:
            {type: int32_t, summary: The largest `custom_option`.}
          CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK:
            {type: uint32_t, holds: ReductionScheme, summary: The schemes that it has.}
          CUBLASLT_ALGO_CAP_POINTER_MODE_MASK:
            {type: uint32_t, holds: PointerModeMask, summary: The pointer modes that it has.}
          CUBLASLT_ALGO_CAP_EPILOGUE_MASK:
            {type: uint32_t, summary: The bits of every `Epilogue` that it has.}
          CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS:
            {type: uint64_t, holds: NumericalImplFlags, summary: What it computes with.}
          CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES:
            {type: uint32_t, summary: The alignment that it needs of `a` and its strides.}
          CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES:
            {type: uint32_t, summary: The alignment that it needs of `b` and its strides.}
          CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES:
            {type: uint32_t, summary: The alignment that it needs of `c` and its strides.}
          CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES:
            {type: uint32_t, summary: The alignment that it needs of `d` and its strides.}

functions:
  cublasLtMatmulAlgoGetIds:
    summary: The ids of at most `count` algorithms that may have these types.
    out: [returnAlgoCount]
    parameters:
      requestedAlgoCount: {default: 256}
      algoIdsArray: {out: true, capacity: requestedAlgoCount, length: returnAlgoCount}
