summary: Finding the algorithms that suit a matmul.

enums:
  MatmulSearch: {prefix: CUBLASLT_SEARCH_, omit: ["*_RESERVED_*"]}
  MatmulPreferenceAttribute:
    type: cublasLtMatmulPreferenceAttributes_t
    prefix: CUBLASLT_MATMUL_PREF_

records:
  MatmulHeuristicResult:
    summary: An algorithm and its needs. The other fields count only if `state` is a success.
    fields: [algo, workspaceSize, state, wavesCount]
  MatmulAlgoCheckResult:
    summary: The bytes of workspace that an algorithm needs, and how often it fills the device.
    type: cublasLtMatmulHeuristicResult_t
    fields: [workspaceSize, wavesCount]

classes:
  MatmulPreference:
    summary: Limits on the algorithms that the heuristics may return.
    methods:
      cublasLtMatmulPreferenceCreate:
        summary: Allow no workspace, and assume that every matrix is aligned to 256 bytes.
    attributes:
      - get: cublasLtMatmulPreferenceGetAttribute
        set: cublasLtMatmulPreferenceSetAttribute
        members:
          CUBLASLT_MATMUL_PREF_SEARCH_MODE:
            {type: uint32_t, holds: MatmulSearch, summary: Which algorithms are considered.}
          CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
            {type: uint64_t, summary: The most workspace that an algorithm may need.}
          CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK:
            {type: uint32_t, holds: ReductionScheme, summary: The schemes that are allowed.}
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES: &alignment
            {type: uint32_t, min: 1, summary: The alignment that `a` will have.}
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
            {<<: *alignment, summary: The alignment that `b` will have.}
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
            {<<: *alignment, summary: The alignment that `c` will have.}
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
            {<<: *alignment, summary: The alignment that `d` will have.}
          CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT:
            {type: float, min: 0, summary: The largest `waves_count` allowed; 0 means any.}
          CUBLASLT_MATMUL_PREF_IMPL_MASK:
            {type: uint64_t, holds: NumericalImplFlags, summary: What may be computed with.}
          # The header gives these three 4 bytes; the library demands 8.
          CUBLASLT_MATMUL_PREF_GROUPED_AVERAGE_REDUCTION_DIM:
            {type: uint64_t, summary: The mean length of a group's sums.}
          CUBLASLT_MATMUL_PREF_GROUPED_DESC_D_AVERAGE_ROWS:
            {type: uint64_t, summary: The mean rows of a group's results.}
          CUBLASLT_MATMUL_PREF_GROUPED_DESC_D_AVERAGE_COLS:
            {type: uint64_t, summary: The mean columns of a group's results.}
          CUBLASLT_MATMUL_PREF_A_EQUALS_B:
            {type: int32_t, holds: bool, summary: Whether `a` and `b` will be one matrix.}

functions:
  cublasLtMatmulAlgoGetHeuristic: &heuristic
    summary: At most `count` algorithms for a matmul, with the one expected to be fastest first.
    out: [returnAlgoCount]
    parameters: &search
      Cdesc: &like_d {optional: true}
      requestedAlgoCount: {default: 8}
      heuristicResultsArray:
        out: true
        holds: MatmulHeuristicResult
        capacity: requestedAlgoCount
        length: returnAlgoCount
    require:
      The search mode LIMITED_BY_ALGO_ID needs an algorithm, which only the raw call takes: >-
        preference.search_mode == CUBLASLT_SEARCH_BEST_FIT
  cublasLtMatmulAlgoGetHeuristicForStream:
    <<: *heuristic
    summary: Like `matmul_algo_get_heuristic`, within the share of the device that a stream has.
    parameters: {<<: *search, stream: {default: required}}
  cublasLtMatmulAlgoCheck:
    summary: What an algorithm needs for a matmul. It raises `StatusError` if it cannot do it.
    parameters: &check
      Cdesc: *like_d
      result: {out: true, holds: MatmulAlgoCheckResult}
  cublasLtMatmulAlgoCheckForStream:
    summary: Like `matmul_algo_check`, within the share of the device that a stream has.
    parameters: {<<: *check, stream: {default: required}}
