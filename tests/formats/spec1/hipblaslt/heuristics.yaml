summary: Finding the algorithms that suit a matmul.

enums:
  MatmulPreferenceAttribute:
    type: hipblasLtMatmulPreferenceAttributes_t
    prefix: HIPBLASLT_MATMUL_PREF_
    omit: ["*_MAX"]

records:
  MatmulHeuristicResult:
    summary: An algorithm and its needs. The other fields count only if `state` is a success.
    fields: [algo, workspaceSize, state, wavesCount]

classes:
  MatmulAlgo:
    summary: One way to compute the matmul that it was found for. It can be copied and compared.
    create: none
    destroy: none
    notes: {problem: null, workspace_size: 0}
  MatmulPreference:
    summary: Limits on the algorithms that the heuristics may return.
    methods:
      hipblasLtMatmulPreferenceCreate: {summary: Allow no workspace.}
    attributes:
      - get: hipblasLtMatmulPreferenceGetAttribute
        set: hipblasLtMatmulPreferenceSetAttribute
        members:
          HIPBLASLT_MATMUL_PREF_SEARCH_MODE:
            {type: uint32_t, summary: The library names no values for it.}
          HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
            {type: uint64_t, summary: The most workspace that an algorithm may need.}

functions:
  hipblasLtMatmulAlgoGetHeuristic:
    summary: At most `count` algorithms for a matmul, with the one expected to be fastest first.
    out: [returnAlgoCount]
    let:
      problem: problem_of(matmulDesc, Adesc, Bdesc, Cdesc or Ddesc, Ddesc)
    parameters:
      Cdesc: {optional: true, passed_as: Cdesc or Ddesc}
      requestedAlgoCount: {name: count, min: 1, max: 65536, default: 8}
      heuristicResultsArray:
        out: true
        record: MatmulHeuristicResult
        capacity: requestedAlgoCount
        length: returnAlgoCount
        remember: {problem: problem, workspace_size: item.workspace_size}
