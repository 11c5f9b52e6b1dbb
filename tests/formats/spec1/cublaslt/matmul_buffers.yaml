summary: What a matmul needs of the buffers that its descriptor points to.

formulas:
  bias_fits:
    takes: {desc: MatmulDescriptor, a: MatrixLayout, c: MatrixLayout, d: MatrixLayout}
    let:
      needed_type: >-
        'pointer' if d.grouped and desc.bias_batch_stride
        else dtype(desc.bias_data_type) if desc.bias_data_type is not None
        else dtype(desc.scale_type) if d.element == 'int8'
        else d.element if size_in_bytes(1, a.element) > 1 or a.element == 'int8'
        else 'float16' if c.element == 'float16' else 'bfloat16'
      needed_items: >-
        d.batch if needed_type == 'pointer' else (d.batch - 1) * desc.bias_batch_stride
        + d.matrix[1 if desc.epilogue == CUBLASLT_EPILOGUE_BGRADB else 0]
    require:
      bias_pointer must have the size and type that the epilogue needs: >-
        desc.bias_pointer.holds(size_in_bytes(needed_items, needed_type), needed_type)
      bias_batch_stride must keep the gradients of a batch apart: >-
        not desc.writes_bias or d.batch == 1 or needed_items <= d.batch * desc.bias_batch_stride

  aux_fits:
    takes: {desc: MatmulDescriptor, d: MatrixLayout}
    let:
      needed_type: >-
        '' if desc.aux_is_mask
        else d.element if desc.epilogue_aux_data_type is None
        else dtype(desc.epilogue_aux_data_type)
      # A mask's columns are written whole, padding included.
      one_matrix: >-
        d.matrix[1] * desc.epilogue_aux_ld if desc.aux_is_mask
        else span(d.matrix, (1, desc.epilogue_aux_ld))
      items: (d.batch - 1) * desc.epilogue_aux_batch_stride + one_matrix
      needed_bytes: ceil_div(items, 8) if desc.aux_is_mask else size_in_bytes(items, needed_type)
    require:
      epilogue_aux_ld must be at least the rows of d: desc.epilogue_aux_ld >= d.matrix[0]
      epilogue_aux_batch_stride must keep the matrices that are saved apart: >-
        desc.reads_aux or d.batch == 1 or desc.epilogue_aux_batch_stride >= one_matrix
      epilogue_aux_pointer must have the size and type that the epilogue needs: >-
        desc.epilogue_aux_pointer.holds(needed_bytes, needed_type)

  scale_buffer:
    summary: The bytes and the type of the factors for (batch, outer, inner) elements.
    takes: {mode: any, sizes: any, strided: any}
    cached: true
    let:
      # A factor's type. Then, for each axis, how many elements share a factor (0 for all), and
      # the multiple to which the number of factors is padded.
      grid: >-
        {CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F: ('float32', (0, 0, 0), (1, 1, 1)),
         CUBLASLT_MATMUL_MATRIX_SCALE_PER_BATCH_SCALAR_32F: ('float32', (1, 0, 0), (1, 1, 1)),
         CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F: ('float32', (1, 1, 0), (1, 1, 1)),
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F: ('float32', (1, 1, 128), (1, 4, 1)),
         CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F: ('float32', (1, 128, 128), (1, 1, 4)),
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3: ('float8_e4m3fn', (1, 1, 16), (1, 128, 4)),
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE5M3: ('uint8', (1, 1, 16), (1, 128, 4)),
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0: ('float8_e8m0fnu', (1, 1, 32), (1, 128, 4)),
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_MN_K4_UE8M0: ('', (1, 1, 128), (1, 4, 4)),
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_MN_K4_UE8M0: ('', (1, 1, 32), (1, 4, 4))}[mode]
      factors: >-
        prod(round_up(ceil_div(size, block), pad) if block else 1
             for size, block, pad in zip(sizes, grid[1], grid[2]))
    value: >-
      (size_in_bytes(factors, grid[0] or 'uint8'), grid[0])
      if strided or mode == CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F
      else (size_in_bytes(sizes[0], 'pointer'), 'pointer')

  scales_fit:
    takes: {desc: MatmulDescriptor, d: MatrixLayout, k: any}
    let:
      of_result: (d.batch, *d.matrix[::-1])
      a_needs: scale_buffer(desc.a_scale_mode, (d.batch, d.matrix[0], k), d.strided)
      b_needs: scale_buffer(desc.b_scale_mode, (d.batch, d.matrix[1], k), d.strided)
      c_needs: scale_buffer(desc.c_scale_mode, of_result, d.strided)
      d_needs: scale_buffer(desc.d_scale_mode, of_result, d.strided)
      d_out_needs: scale_buffer(desc.d_out_scale_mode, of_result, d.strided)
      aux_needs: scale_buffer(desc.epilogue_aux_scale_mode, of_result, d.strided)
    require:
      a_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.a_scale_pointer.address or desc.a_scale_pointer.holds(*a_needs)
      b_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.b_scale_pointer.address or desc.b_scale_pointer.holds(*b_needs)
      c_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.c_scale_pointer.address or desc.c_scale_pointer.holds(*c_needs)
      d_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.d_scale_pointer.address or desc.d_scale_pointer.holds(*d_needs)
      d_out_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.d_out_scale_pointer.address or desc.d_out_scale_pointer.holds(*d_out_needs)
      epilogue_aux_scale_pointer must have the bytes and type that its mode needs: >-
        not desc.epilogue_aux_scale_pointer.address
        or desc.epilogue_aux_scale_pointer.holds(*aux_needs)
