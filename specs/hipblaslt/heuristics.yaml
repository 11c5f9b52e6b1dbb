<twin: summary

enums:
  <twin: MatmulPreferenceAttribute
  MatmulPreferenceAttribute: {omit: ["*_MAX"]}

records: {<twin: MatmulHeuristicResult}

classes:
  <twin: MatmulPreference
  MatmulAlgo:
    summary: One way to compute the matmul that it was found for. It can be copied and compared.
    create: none
    destroy: none
    notes: {problem: null, workspace_size: 0}
  MatmulPreference:
    methods:
      hipblasLtMatmulPreferenceCreate: {summary: Allow no workspace.}
    attributes:
      - members:
          <twin: "*_MAX_WORKSPACE_BYTES"
          HIPBLASLT_MATMUL_PREF_SEARCH_MODE:
            {type: uint32_t, summary: The library names no values for it.}

functions:
  hipblasLtMatmulAlgoGetHeuristic:
    <twin: [summary, out, parameters]
    let:
      problem: problem_of(matmulDesc, Adesc, Bdesc, Cdesc or Ddesc, Ddesc)
    parameters:
      Cdesc: {instead: Cdesc or Ddesc}
      heuristicResultsArray:
        remember: {problem: problem, workspace_size: item.workspace_size}
