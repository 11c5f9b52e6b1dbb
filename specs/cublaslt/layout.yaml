summary: Matrix layouts.

enums:
  Order: {prefix: CUBLASLT_ORDER_}
  BatchMode: {prefix: CUBLASLT_BATCH_MODE_}
  IntegerWidth: {prefix: CUBLASLT_INTEGER_}
  MatrixLayoutAttribute: {prefix: [CUBLASLT_MATRIX_LAYOUT_, CUBLASLT_GROUPED_MATRIX_LAYOUT_]}

classes:
  MatrixLayout:
    summary: How a matrix, or a batch of them, lies in memory.
    facts:
      dtype: dtype(self.data_type)
      shape: (self.batch_count, self.rows, self.cols)
      strides: >-
        (self.strided_batch_offset, self.ld, 1) if self.order == CUBLASLT_ORDER_ROW
        else (self.strided_batch_offset, 1, self.ld)
      nbytes: size_in_bytes(span(self.shape, self.strides), self.dtype)
    array:
      from_array:
        call: cublasLtMatrixLayoutCreate
        let:
          row_order: array.strides[-1] == 1 or array.shape[-1] == 1
        require:
          A matrix has rank 2, and a batch rank 3: len(array.shape) in (2, 3)
        arguments:
          type: element_type(array.dtype)
          rows: array.shape[-2]
          cols: array.shape[-1]
          ld: array.strides[-2 if row_order else -1]
        assign:
          order: CUBLASLT_ORDER_ROW if row_order else CUBLASLT_ORDER_COL
    methods:
      cublasLtMatrixLayoutCreate:
        summary: Describe one matrix in column order.
    attributes:
      - get: cublasLtMatrixLayoutGetAttribute
        set: cublasLtMatrixLayoutSetAttribute
        members:
          CUBLASLT_MATRIX_LAYOUT_TYPE: {name: data_type, type: uint32_t, holds: DataType}
          CUBLASLT_MATRIX_LAYOUT_ORDER: {type: int32_t, holds: Order}
          CUBLASLT_MATRIX_LAYOUT_ROWS: {type: uint64_t}
          CUBLASLT_MATRIX_LAYOUT_COLS: {type: uint64_t}
          CUBLASLT_MATRIX_LAYOUT_LD: {type: int64_t, min: 0}
          CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: {type: int32_t, min: 1}
          CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: {type: int64_t, min: 0}
