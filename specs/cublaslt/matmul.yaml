summary: Matrix multiplication.

functions:
  cublasLtMatmul:
    summary: "Compute `d = epilogue(alpha * op(a) @ op(b) + beta * c)`. With beta 0, `c` may be None."
    let:
      batch: D.batch
      m: D.matrix[0]
      k: A.matrix[::computeDesc.a_step][1]
      chosen: >-
        algo if algo is not None or workspace is not None or not all_aligned(computeDesc, A, B, C, D)
        else first_choice(lightHandle, computeDesc, A, B, C, D)
    parameters:
      alpha:
        scalar: computeDesc.alpha_type
        on_device: >-
          max(m, 1) + (batch - 1) * computeDesc.alpha_vector_batch_stride
          if computeDesc.alpha_per_row
          else batch if computeDesc.alpha_per_group else computeDesc.alpha_on_device
      beta:
        scalar: computeDesc.beta_type
        on_device: >-
          max(m, 1) if computeDesc.beta_per_row
          else batch if computeDesc.beta_per_group else computeDesc.beta_on_device
      C: {otherwise: D, optional: not computeDesc.beta_on_device and beta == 0}
      D: {in_place: [C]}
      algo: {default: null, instead: chosen}
      workspace:
        bytes: >-
          0 if chosen is None
          else cublasLtMatmulAlgoCheck(lightHandle, computeDesc, A, B, C, D, chosen).workspace_size
        size: workspaceSizeInBytes
        alignment: 256
        scratch: 32 * 1024 * 1024 if chosen is None else 0
    require:
      a, b, c and d must have one batch mode: A.mode == B.mode == C.mode == D.mode
      a, b, c and d must have one batch count; a batch offset of 0 repeats a matrix: >-
        A.batch == B.batch == C.batch == D.batch
      a, as transpose_a reads it, must have the rows of d: >-
        A.matrix[::computeDesc.a_step][0] == D.matrix[0]
      b, as transpose_b reads it, must have k rows and the columns of d: >-
        B.matrix[::computeDesc.b_step] == (k, D.matrix[1])
      c must have the shape of d: C.matrix[::computeDesc.c_step] == D.matrix
      # Its kernels would read past it.
      With int8, c must not repeat a column by an ld of 0: A.element != 'int8' or C.ld or prod(C.matrix) <= 1
      To be d itself, c must have its layout: >-
        not C.is_at(D) or 0 in D.shape
        or (C.element, C.order, C.strides) == (D.element, D.order, D.strides)
      a, b, c and d must be aligned to their elements: >-
        A.aligned_to(A.item_size) and B.aligned_to(B.item_size)
        and C.aligned_to(C.item_size) and D.aligned_to(D.item_size)
      a, b, c and d must be aligned as algo needs; lower the preference's min_alignment: >-
        algo is None or not D.strided or A.aligned_to(algo.alignments[0]) and B.aligned_to(algo.alignments[1])
        and C.aligned_to(algo.alignments[2]) and D.aligned_to(algo.alignments[3])
      beta must be 0 in a pointer mode that ignores it: not computeDesc.ignores_beta or beta == 0
      A grouped matmul takes no vector for alpha: not (D.grouped and computeDesc.alpha_per_row)
      alpha_batch_stride and beta_batch_stride must be 0, or 1 for groups in the DEVICE mode: >-
        not computeDesc.group_stride or computeDesc.group_stride == 1
        and D.grouped and computeDesc.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE
      The bias and aux buffers must have the size and type that the epilogue needs: >-
        (not computeDesc.uses_bias or bias_fits(computeDesc, A, C, D))
        and (not computeDesc.uses_aux or aux_fits(computeDesc, D))
      The bias must be aligned as algo needs d to be: >-
        algo is None or not (computeDesc.uses_bias and D.strided) or bias_suits(computeDesc, algo)
      Each scale must have the size and type that its mode needs: scales_fit(computeDesc, D, k)
