summary: Matrix layouts.

enums:
  Order:
    summary: "The order of a matrix's elements: by columns, by rows, or in tiles of 16 columns."
    prefix: HIPBLASLT_ORDER_
  MatrixLayoutAttribute: {prefix: HIPBLASLT_MATRIX_LAYOUT_}

classes:
  MatrixLayout:
    summary: How a matrix, or a batch of them, lies in memory.
    facts:
      dtype: dtype(self.data_type)
      item_size: size_in_bytes(1, self.dtype)
      matrix: (self.rows, self.cols)
      batch: self.batch_count
      by_rows: self.order == HIPBLASLT_ORDER_ROW
      by_columns: self.order == HIPBLASLT_ORDER_COL
      tile_rows: >-
        {HIPBLASLT_ORDER_COL: 0, HIPBLASLT_ORDER_ROW: 0, HIPBLASLT_ORDER_COL16_4R16: 64,
         HIPBLASLT_ORDER_COL16_4R8: 32, HIPBLASLT_ORDER_COL16_4R4: 16,
         HIPBLASLT_ORDER_COL16_4R2: 8}[self.order]
      shape: (*(self.batch,) * (self.batch > 1), *self.matrix)
      strides: >-
        (*(self.strided_batch_offset,) * (self.batch > 1),
         *((self.ld, 1) if self.by_rows else (1, self.ld)))
      nbytes: size_in_bytes(span(self.shape, self.strides), self.dtype)
      settings: (self.data_type, self.order, self.shape, self.strides)
    array:
      require:
        ld must span a column in column order, or a row in row order: >-
          self.ld == 0 or self.ld >= (self.cols if self.by_rows else self.rows)
        A tiled order needs whole tiles with no gaps; pad the matrix: >-
          not self.tile_rows
          or (self.rows % self.tile_rows == self.cols % 16 == 0 and self.ld == self.rows
              and (self.batch == 1 or self.strided_batch_offset == self.rows * self.cols))
      from_array:
        call: hipblasLtMatrixLayoutCreate
        let:
          # A single row or column has both orders, and matmul takes only one of them.
          is_column: array.shape[-1:] == array.strides[-2:-1] == (1,)
          row_order: array.strides[-1:] == (1,) and not is_column and array.shape[-2:-1] != (1,)
        require:
          A matrix has rank 2, and a batch of them rank 3: len(array.shape) in (2, 3)
          The rows or the columns must be contiguous: >-
            row_order or array.strides[-2] == 1 or array.shape[-2] == 1
          A batch must not be empty: 0 not in array.shape[:-2]
        arguments:
          type: element_type(array.dtype)
          rows: array.shape[-2]
          cols: array.shape[-1]
          ld: >-
            max(*array.shape[-2:], 1) if 0 in array.shape or is_column
            else array.strides[-2 if row_order else -1]
        assign:
          # An empty array has no order of its own either.
          order: HIPBLASLT_ORDER_ROW if row_order and 0 not in array.shape else HIPBLASLT_ORDER_COL
          batch_count: prod(array.shape[:-2])
          strided_batch_offset: array.strides[0] if len(array.shape) == 3 else 0
    methods:
      hipblasLtMatrixLayoutCreate:
        summary: Describe one matrix in column order. An `ld` of 0 repeats one column.
        parameters:
          # The library's kernels get only the low 32 bits of each size and stride.
          rows: &size {min: 0, max: 0xFFFFFFFF}
          cols: *size
          ld: *size
        require:
          # The order is set later, so any that would fit is accepted here.
          ld must span a column or a row: ld == 0 or ld >= min(rows, cols)
        # The library does not give these back, so the properties must see them.
        assign: {data_type: type, rows: rows, cols: cols, ld: ld}
    attributes:
      - get: hipblasLtMatrixLayoutGetAttribute
        set: hipblasLtMatrixLayoutSetAttribute
        members:
          HIPBLASLT_MATRIX_LAYOUT_TYPE:
            summary: The type of the elements.
            name: data_type
            type: uint32_t
            holds: DataType
            unreadable: true
          HIPBLASLT_MATRIX_LAYOUT_ORDER:
            summary: The order of the elements.
            type: int32_t
            holds: Order
            unreadable: true
            initial: HIPBLASLT_ORDER_COL
          HIPBLASLT_MATRIX_LAYOUT_ROWS: &extent
            <<: *size
            summary: The rows, before any transposition.
            type: uint64_t
            unreadable: true
          HIPBLASLT_MATRIX_LAYOUT_COLS:
            {<<: *extent, summary: "The columns, before any transposition."}
          HIPBLASLT_MATRIX_LAYOUT_LD:
            {<<: *extent, type: int64_t, summary: The elements from one column or row to the next.}
          HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
            {type: int32_t, min: 1, summary: How many matrices there are.}
          HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
            <<: *size
            summary: The elements from one matrix to the next; 0 repeats one matrix.
            type: int64_t
