summary: Matrix multiplication.

functions:
  cublasLtMatmul:
    summary: "Compute `d = epilogue(alpha * op(a) @ op(b) + beta * c)`. With beta 0, `c` may be None."
    let:
      batch: D.batch
      m: D.matrix[0]
      n: D.matrix[1]
      k: A.matrix[::computeDesc.a_step][1]
      bias_type: >-
        '' if not computeDesc.uses_bias
        else 'pointer' if D.grouped and computeDesc.bias_batch_stride
        else dtype(computeDesc.bias_data_type) if computeDesc.bias_data_type is not None
        else dtype(computeDesc.scale_type) if D.element == 'int8'
        else D.element if size_in_bytes(1, A.element) > 1 or A.element == 'int8'
        else 'float16' if C.element == 'float16' else 'bfloat16'
      bias_bytes: >-
        0 if not bias_type else size_in_bytes(
          batch if bias_type == 'pointer' else (batch - 1) * computeDesc.bias_batch_stride
          + (n if computeDesc.epilogue == CUBLASLT_EPILOGUE_BGRADB else m), bias_type)
      aux_type: >-
        '' if not computeDesc.uses_aux or computeDesc.aux_is_mask
        else D.element if computeDesc.epilogue_aux_data_type is None
        else dtype(computeDesc.epilogue_aux_data_type)
      aux_bytes: >-
        0 if not computeDesc.uses_aux
        else ceil_div((batch - 1) * computeDesc.epilogue_aux_batch_stride
                      + n * computeDesc.epilogue_aux_ld, 8) if computeDesc.aux_is_mask
        else size_in_bytes(span(
          (batch, n, m), (computeDesc.epilogue_aux_batch_stride, computeDesc.epilogue_aux_ld, 1)
        ), aux_type)
      # The bytes and the type of each scale, in the order of the descriptor's `scale_modes`.
      scales: >-
        tuple(
          (size_in_bytes(batch, 'pointer'), 'pointer') if blocks[0] and not D.strided
          else (size_in_bytes(prod(
            round_up(ceil_div(size, block), pad) if block else 1
            for size, block, pad in zip(sizes, blocks, pads)), factor), factor)
          for (factor, blocks, pads), sizes in zip(
            computeDesc.scale_grids, ((batch, m, k), (batch, n, k), *((batch, n, m),) * 4))
        ) if computeDesc.scaled else ()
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
      C: {otherwise: D, needed: computeDesc.beta_on_device or beta != 0}
      D: {in_place: [C]}
      algo: {default: null}
      workspace:
        bytes: >-
          0 if algo is None
          else cublasLtMatmulAlgoCheck(lightHandle, computeDesc, A, B, C, D, algo).workspace_size
        size: workspaceSizeInBytes
        alignment: 256
        scratch: true
        prefer: 32 * 1024 * 1024
    require:
      a, b, c and d must have one batch mode: A.mode == B.mode == C.mode == D.mode
      a, b, c and d must have one batch count; a batch offset of 0 repeats a matrix: >-
        A.batch == B.batch == C.batch == D.batch
      a, as transpose_a reads it, must have the rows of d: >-
        A.matrix[::computeDesc.a_step][0] == D.matrix[0]
      b, as transpose_b reads it, must have k rows and the columns of d: >-
        B.matrix[::computeDesc.b_step] == (k, D.matrix[1])
      c must have the shape of d: C.matrix[::computeDesc.c_step] == D.matrix
      To be d itself, c must have its layout: >-
        C.address != D.address or 0 in D.shape
        or (C.element, C.order, C.strides) == (D.element, D.order, D.strides)
      a, b, c and d must be aligned to their elements: >-
        A.alignment >= A.item_size and B.alignment >= B.item_size
        and C.alignment >= C.item_size and D.alignment >= D.item_size
      a, b, c and d must be aligned as algo needs; lower the preference's min_alignment: >-
        algo is None or not D.strided or all(
          has >= needs for has, needs in zip(
            (A.alignment, B.alignment, C.alignment, D.alignment), algo.alignments))
      beta must be 0 in a pointer mode that ignores it: not computeDesc.ignores_beta or beta == 0
      A grouped matmul takes no vector for alpha: not (D.grouped and computeDesc.alpha_per_row)
      alpha_batch_stride and beta_batch_stride must be 0, or 1 for groups in the DEVICE mode: >-
        not (computeDesc.alpha_per_group or computeDesc.beta_per_group)
        or (D.grouped and computeDesc.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE
            and max(computeDesc.alpha_batch_stride, computeDesc.beta_batch_stride) == 1)
      bias_pointer must have the size and type that the epilogue needs: >-
        not computeDesc.uses_bias or computeDesc.bias_pointer.holds(bias_bytes, bias_type)
      epilogue_aux_ld must be at least the rows of d: >-
        not computeDesc.uses_aux or computeDesc.epilogue_aux_ld >= m
      epilogue_aux_pointer must have the size and type that the epilogue needs: >-
        not computeDesc.uses_aux or computeDesc.epilogue_aux_pointer.holds(aux_bytes, aux_type)
      a_scale_pointer must have the size and type that its mode reads: >-
        not scales or not computeDesc.a_scale_pointer.address
        or computeDesc.a_scale_pointer.holds(*scales[0])
      b_scale_pointer must have the size and type that its mode reads: >-
        not scales or not computeDesc.b_scale_pointer.address
        or computeDesc.b_scale_pointer.holds(*scales[1])
      c_scale_pointer must have the size and type that its mode reads: >-
        not scales or not computeDesc.c_scale_pointer.address
        or computeDesc.c_scale_pointer.holds(*scales[2])
      d_scale_pointer must have the size and type that its mode reads: >-
        not scales or not computeDesc.d_scale_pointer.address
        or computeDesc.d_scale_pointer.holds(*scales[3])
      d_out_scale_pointer must have the size and type that its mode writes: >-
        not scales or not computeDesc.d_out_scale_pointer.address
        or computeDesc.d_out_scale_pointer.holds(*scales[4])
      epilogue_aux_scale_pointer must have the size and type that its mode reads: >-
        not scales or not computeDesc.epilogue_aux_scale_pointer.address
        or computeDesc.epilogue_aux_scale_pointer.holds(*scales[5])
