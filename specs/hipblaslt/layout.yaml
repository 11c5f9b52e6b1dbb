summary: Matrix layouts.

enums:
  Order:
    summary: "The order of a matrix's elements: by columns, by rows, or in tiles of 16 columns."
    prefix: HIPBLASLT_ORDER_
  MatrixLayoutAttribute: {prefix: HIPBLASLT_MATRIX_LAYOUT_}

classes:
  <twin: MatrixLayout
  MatrixLayout:
    facts:
      <twin: [item_size, batch, nbytes]
      dtype: dtype(self.data_type)
      matrix: (self.rows, self.cols)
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
      settings: (self.data_type, self.order, self.shape, self.strides)
    array:
      require:
        <twin: []
        ld must span a column in column order, or a row in row order: >-
          self.ld == 0 or self.ld >= (self.cols if self.by_rows else self.rows)
        A tiled order needs whole tiles with no gaps; pad the matrix: >-
          not self.tile_rows
          or (self.rows % self.tile_rows == self.cols % 16 == 0 and self.ld == self.rows
              and (self.batch == 1 or self.strided_batch_offset == self.rows * self.cols))
      from_array:
        let:
          <twin: []
          # A single row or column has both orders, and matmul takes only one of them.
          is_column: array.shape[-1:] == array.strides[-2:-1] == (1,)
          row_order: array.strides[-1:] == (1,) and not is_column and array.shape[-2:-1] != (1,)
        arguments:
          ld: >-
            max(*array.shape[-2:], 1) if 0 in array.shape or is_column
            else array.strides[-2 if row_order else -1]
        assign:
          # An empty array has no order of its own either.
          order: HIPBLASLT_ORDER_ROW if row_order and 0 not in array.shape else HIPBLASLT_ORDER_COL
    methods:
      <twin: hipblasLtMatrixLayoutCreate
      hipblasLtMatrixLayoutCreate:
        # The library's kernels get only the low 32 bits of each size and stride.
        parameters: {rows: &size {min: 0, max: 0xFFFFFFFF}, cols: *size, ld: *size}
        # The library does not give these back, so the properties must see them.
        assign: {data_type: type, rows: rows, cols: cols, ld: ld}
    attributes:
      - members:
          <twin: ["*_TYPE", "*_ORDER", "*_ROWS", "*_COLS", "*_LD", "*_BATCH_COUNT", "*_BATCH_OFFSET"]
          HIPBLASLT_MATRIX_LAYOUT_TYPE: {unreadable: true}
          HIPBLASLT_MATRIX_LAYOUT_ORDER: {unreadable: true, initial: HIPBLASLT_ORDER_COL}
          HIPBLASLT_MATRIX_LAYOUT_ROWS: &extent {<<: *size, unreadable: true}
          HIPBLASLT_MATRIX_LAYOUT_COLS: *extent
          HIPBLASLT_MATRIX_LAYOUT_LD:
            {<<: *extent, summary: The elements from one column or row to the next.}
          HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT: {require_if_keeping: {<twin: []}}
          HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: *size
