summary: Matrix layouts, plain and grouped.

enums:
  Order:
    summary: "The order of a matrix's elements: by columns, by rows, or in tiles of 32 columns."
    prefix: CUBLASLT_ORDER_
  BatchMode:
    summary: "How the matrices of a batch are found: at a fixed offset, or through pointers."
    prefix: CUBLASLT_BATCH_MODE_
  IntegerWidth: {prefix: CUBLASLT_INTEGER_WIDTH_}
  MatrixLayoutAttribute: {prefix: [CUBLASLT_MATRIX_LAYOUT_, CUBLASLT_GROUPED_MATRIX_LAYOUT_]}

classes:
  MatrixLayout:
    summary: How a matrix, or a batch of them, lies in memory.
    facts:
      mode: self.batch_mode if cublasLtGetVersion() >= 120900 else CUBLASLT_BATCH_MODE_STRIDED
      strided: self.mode == CUBLASLT_BATCH_MODE_STRIDED
      grouped: self.mode == CUBLASLT_BATCH_MODE_GROUPED
      element: dtype(self.data_type)
      # The sizes of a group's matrices are on the device, where we cannot see them.
      matrix: (0, 0) if self.grouped else (self.rows, self.cols)
      batch: self.batch_count
      part_types: >-
        {'complex32': 'float16', 'bfloat16_x2': 'bfloat16', 'complex64': 'float32',
         'complex128': 'float64', 'int8_x2': 'int8'}
      planar: self.plane_offset != 0 and self.element in self.part_types
      plane_type: self.part_types[self.element] if self.planar else self.element
      tile_rows: >-
        {CUBLASLT_ORDER_COL: 0, CUBLASLT_ORDER_ROW: 0, CUBLASLT_ORDER_COL32: 1,
         CUBLASLT_ORDER_COL4_4R2_8C: 8, CUBLASLT_ORDER_COL32_2R_4R4: 32}[self.order]
      # One matrix as an array. In a tiled order, each of its rows is a band of 32 columns.
      matrix_shape: >-
        (ceil_div(self.cols, 32), 32 * round_up(self.rows, self.tile_rows)) if self.tile_rows
        else (self.rows, self.cols)
      matrix_strides: (1, self.ld) if self.order == CUBLASLT_ORDER_COL else (self.ld, 1)
      least_ld: self.matrix_shape[0 if self.order == CUBLASLT_ORDER_COL else 1]
      # What follows describes the buffer that is bound, which may be an array of pointers.
      dtype: "'pointer' if not self.strided else self.plane_type"
      item_size: size_in_bytes(1, self.dtype)
      shape: >-
        (*(2,) * self.planar, *(self.batch,) * (self.batch > 1), *self.matrix_shape)
        if self.strided else (self.batch,)
      strides: >-
        (*(self.plane_offset // self.item_size,) * self.planar,
         *(self.strided_batch_offset,) * (self.batch > 1), *self.matrix_strides)
        if self.strided else (1,)
      nbytes: size_in_bytes(span(self.shape, self.strides), self.dtype)
      has_group_arrays: >-
        (self.rows_array.holds(self.batch * self.size_bits // 8, self.size_type)
         and self.cols_array.holds(self.batch * self.size_bits // 8, self.size_type)
         and self.ld_array.holds(self.batch * self.ld_bits // 8, self.ld_type))
      size_bits: 32 if self.rows_cols_array_integer_width == CUBLASLT_INTEGER_WIDTH_32 else 64
      ld_bits: 32 if self.ld_array_integer_width == CUBLASLT_INTEGER_WIDTH_32 else 64
      size_type: "'int32' if self.size_bits == 32 else 'int64'"
      ld_type: "'int32' if self.ld_bits == 32 else 'int64'"
    array:
      require:
        Only a complex type can have a plane_offset: self.planar or self.plane_offset == 0
        plane_offset must be a whole number of elements: >-
          not self.planar or self.plane_offset % size_in_bytes(1, self.plane_type) == 0
        ld must span a column in column order, a row in row order, or a band of tiles: >-
          self.grouped or self.ld == 0 or self.ld >= self.least_ld
        rows_array, cols_array and ld_array must each hold batch_count integers of their width: >-
          not self.grouped or self.has_group_arrays
      from_array:
        call: cublasLtMatrixLayoutCreate
        let:
          row_order: array.strides[-1:] == (1,)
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
            max(array.shape[-1], 1) if 0 in array.shape else array.strides[-2 if row_order else -1]
        assign:
          order: CUBLASLT_ORDER_ROW if row_order else CUBLASLT_ORDER_COL
          batch_count: prod(array.shape[:-2])
          strided_batch_offset: array.strides[0] if len(array.shape) == 3 else 0
    methods:
      cublasLtMatrixLayoutCreate:
        summary: Describe one matrix in column order. An `ld` of 0 repeats one column.
        parameters:
          rows: &size {max: 0x7FFFFFFFFFFFFFFF}
          cols: *size
          ld: {min: 0}
        require:
          # The order is set later, so any that would fit is accepted here.
          ld must span a column or a row: ld == 0 or ld >= min(rows, cols)
      cublasLtGroupedMatrixLayoutCreate:
        summary: Describe matrices of different sizes, which are read from three device arrays.
        effect: create
        name: create_grouped
        parameters:
          groupCount: {value: "rows_array.shape[0]"}
          rows_array: {name: rows, bytes: 0, keep: true, slot: "'rows_array'"}
          cols_array: {name: cols, bytes: 0, keep: true, slot: "'cols_array'"}
          ld_array: {name: ld, bytes: 0, keep: true, slot: "'ld_array'"}
        require:
          rows must be a vector of 1 to 2 ** 31 - 1 items: >-
            len(rows_array.shape) == 1 and 1 <= rows_array.shape[0] <= 0x7FFFFFFF
          rows, cols and ld must have one length: >-
            rows_array.shape == cols_array.shape == ld_array.shape
          rows, cols and ld must all be int32, or all int64: >-
            rows_array.dtype == cols_array.dtype == ld_array.dtype in ('int32', 'int64')
        assign:
          rows_cols_array_integer_width: &width >-
            CUBLASLT_INTEGER_WIDTH_32 if rows_array.dtype == 'int32' else CUBLASLT_INTEGER_WIDTH_64
          ld_array_integer_width: *width
    attributes:
      - get: cublasLtMatrixLayoutGetAttribute
        set: cublasLtMatrixLayoutSetAttribute
        members:
          CUBLASLT_MATRIX_LAYOUT_TYPE:
            {name: data_type, type: uint32_t, holds: DataType, summary: The type of the elements.}
          CUBLASLT_MATRIX_LAYOUT_ORDER:
            {type: int32_t, holds: Order, summary: The order of the elements.}
          CUBLASLT_MATRIX_LAYOUT_ROWS:
            {<<: *size, type: uint64_t, summary: "The rows, before any transposition."}
          CUBLASLT_MATRIX_LAYOUT_COLS:
            {<<: *size, type: uint64_t, summary: "The columns, before any transposition."}
          CUBLASLT_MATRIX_LAYOUT_LD:
            summary: The elements from one column, row or band of tiles to the next.
            type: int64_t
            min: 0
          CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
            summary: How many matrices there are.
            type: int32_t
            min: 1
            require_if_keeping:
              batch_count must not exceed the length of rows_array, cols_array and ld_array: >-
                not self.grouped or not self.rows_array.address
                or (self.rows_array.holds(value * self.size_bits // 8)
                    and self.cols_array.holds(value * self.size_bits // 8)
                    and self.ld_array.holds(value * self.ld_bits // 8))
          CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
            summary: The elements from one matrix to the next; 0 repeats one matrix.
            type: int64_t
            min: 0
          CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET:
            summary: The bytes from the real parts to the imaginary ones; 0 if they alternate.
            type: int64_t
            min: 0
          CUBLASLT_MATRIX_LAYOUT_BATCH_MODE:
            summary: Unless it is `STRIDED`, the buffer is an array of the matrices' addresses.
            type: uint32_t
            holds: BatchMode
          CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY:
            {type: void*, access: read, summary: The rows of each matrix of a group.}
          CUBLASLT_GROUPED_MATRIX_LAYOUT_COLS_ARRAY:
            {type: void*, access: read, summary: The columns of each matrix of a group.}
          CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY:
            {type: void*, access: read, summary: The `ld` of each matrix of a group.}
          CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_COLS_ARRAY_INTEGER_WIDTH:
            summary: The width of the items of `rows_array` and `cols_array`.
            type: int32_t
            holds: IntegerWidth
          CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY_INTEGER_WIDTH:
            summary: The width of the items of `ld_array`.
            type: int32_t
            holds: IntegerWidth
