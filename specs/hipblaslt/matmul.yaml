<twin: summary

functions:
  hipblasLtMatmul:
    summary: >-
      Compute `d = epilogue(alpha * op(a) @ op(b) + beta * c)` on matrices in column order.
      With beta 0, `c` may be None.
    let:
      problem: problem_of(matmulDesc, A, B, C, D)
    parameters:
      <twin: [C, D, workspace]
      alpha:
        scalar: matmulDesc.sum_type if matmulDesc.alpha_per_row else matmulDesc.scalar_type
        on_device: max(D.rows, 1) if matmulDesc.alpha_per_row else 0
      beta: {scalar: matmulDesc.scalar_type}
      C: {optional: beta == 0}
      algo: {default: null}
      workspace:
        bytes: 0 if algo is None else algo.workspace_size
        alignment: 16
        scratch: 32 * 1024 * 1024 if algo is None or algo.problem is None else 0
    require:
      <twin: "* aligned to their elements"
      # Given any other, the library runs that kernel all the same. One from `from_raw` is trusted.
      algo must have been found for this desc and these layouts: >-
        algo is None or algo.problem in (None, problem)
      To be d itself, c must have its layout: not C.is_at(D) or 0 in D.shape or C.strides == D.strides
      The bias and aux buffers must have the size and type that the epilogue needs: >-
        (not matmulDesc.uses_bias or bias_fits(matmulDesc, A, B, D))
        and (not matmulDesc.uses_aux or aux_fits(matmulDesc, D))
      Each scale must have the size and type that its mode needs: scales_fit(matmulDesc, A, B, D)
      epilogue_aux_scale_pointer must be None, as the library ignores it: >-
        matmulDesc.epilogue_aux_scale_pointer.is_null
      With COMPUTE_16F the library misreads the 1 that stands for a vector alpha: >-
        not (matmulDesc.alpha_per_row and matmulDesc.compute_type == HIPBLAS_COMPUTE_16F)
