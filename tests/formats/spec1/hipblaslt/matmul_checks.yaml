summary: What a matmul needs of its layouts, and of the buffers that its descriptor points to.

formulas:
  problem_of:
    summary: All that an algorithm is chosen for. The library itself checks almost none of this.
    takes:
      {desc: MatmulDescriptor, a: MatrixLayout, b: MatrixLayout, c: MatrixLayout, d: MatrixLayout}
    require:
      desc must have been created here, as the library does not tell its compute type: >-
        desc.compute_type is not None
      The library misreads the DEVICE pointer mode; use ALPHA_DEVICE_VECTOR_BETA_HOST: >-
        desc.pointer_mode != HIPBLASLT_POINTER_MODE_DEVICE
      ? >-
        The library reads a, b, c and d in column order whatever their layouts say;
        for row-major arrays, compute d.T = b.T @ a.T on their transposed views
      : not (a.by_rows or b.by_rows) and c.by_columns and d.by_columns
      In a tiled order, a must be transposed and b must not: >-
        (not a.tile_rows or desc.a_step == -1) and (not b.tile_rows or desc.b_step == 1)
      a, b, c and d must have one batch count; a batch offset of 0 repeats a matrix: >-
        a.batch == b.batch == c.batch == d.batch
      a, as transpose_a reads it, must have the rows of d: a.matrix[::desc.a_step][0] == d.rows
      b, as transpose_b reads it, must have a row for each column of a, and the columns of d: >-
        b.matrix[::desc.b_step] == (a.matrix[::desc.a_step][1], d.cols)
      c must have the shape and the type of d: c.matrix == d.matrix and c.dtype == d.dtype
      A float64 a needs COMPUTE_64F, and an int8 one COMPUTE_32I: >-
        (a.dtype != 'float64' or desc.sum_type == 'float64')
        and (a.dtype != 'int8' or desc.sum_type == 'int32')
    value: (desc.settings, a.settings, b.settings, c.settings, d.settings)

  bias_fits:
    takes: {desc: MatmulDescriptor, a: MatrixLayout, b: MatrixLayout, d: MatrixLayout}
    let:
      needed_type: >-
        dtype(desc.bias_data_type) if desc.bias_data_type is not None
        else 'int32' if desc.sum_type == 'int32'
        else d.dtype if a.item_size > 1 or b.item_size > 1
        else 'bfloat16' if d.dtype in ('float32', 'bfloat16') else 'float16'
      needed_items: d.cols if desc.epilogue == HIPBLASLT_EPILOGUE_BGRADB else d.rows
    require:
      bias_pointer must have the size and type that the epilogue needs: >-
        desc.bias_pointer.holds(size_in_bytes(needed_items, needed_type), needed_type)
      A batch has one bias_pointer, and so no room for its gradients: >-
        not desc.writes_bias or d.batch == 1

  aux_fits:
    takes: {desc: MatmulDescriptor, d: MatrixLayout}
    let:
      needed_type: >-
        d.dtype if desc.epilogue_aux_data_type is None else dtype(desc.epilogue_aux_data_type)
      one_matrix: span(d.matrix, (1, desc.epilogue_aux_ld))
      items: (d.batch - 1) * desc.epilogue_aux_batch_stride + one_matrix
    require:
      epilogue_aux_ld must be at least the rows of d: desc.epilogue_aux_ld >= d.rows
      epilogue_aux_batch_stride must keep the matrices that are saved apart: >-
        d.batch == 1 or desc.epilogue_aux_batch_stride >= one_matrix
      epilogue_aux_pointer must have the size and type that the epilogue needs: >-
        desc.epilogue_aux_pointer.holds(size_in_bytes(items, needed_type), needed_type)

  scale_buffer:
    summary: The bytes and the type of the factors for (batch, outer, inner) elements.
    takes: {mode: any, batch: any, outer: any, inner: any}
    value: >-
      (batch * outer * ceil_div(inner, 32), 'float8_e8m0fnu')
      if mode == HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0
      else (4 * outer if mode == HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F else 4, 'float32')

  scales_fit:
    takes: {desc: MatmulDescriptor, a: MatrixLayout, b: MatrixLayout, d: MatrixLayout}
    let:
      k: a.matrix[::desc.a_step][1]
      a_needs: scale_buffer(desc.a_scale_mode, d.batch, d.rows, k)
      b_needs: scale_buffer(desc.b_scale_mode, d.batch, d.cols, k)
    require:
      # Only these types have no kernel that would read the first block's bytes as one float32.
      a_scale_mode and b_scale_mode can be VEC32_UE8M0 only if a or b has 4- or 6-bit elements: >-
        HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0 not in (desc.a_scale_mode, desc.b_scale_mode)
        or size_in_bytes(8, a.dtype) < 8 or size_in_bytes(8, b.dtype) < 8
      a_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.a_scale_pointer.address or desc.a_scale_pointer.holds(*a_needs)
      b_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.b_scale_pointer.address or desc.b_scale_pointer.holds(*b_needs)
