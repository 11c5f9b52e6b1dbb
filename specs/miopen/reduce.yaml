summary: Reductions over any axes of a tensor.

enums:
  ReduceTensorOp: {prefix: MIOPEN_REDUCE_TENSOR_}
  ReduceTensorIndices: {prefix: MIOPEN_REDUCE_TENSOR_}
  IndicesType:
    names:
      MIOPEN_8BIT_INDICES: INDICES_8BIT
      MIOPEN_16BIT_INDICES: INDICES_16BIT
      MIOPEN_32BIT_INDICES: INDICES_32BIT
      MIOPEN_64BIT_INDICES: INDICES_64BIT

classes:
  ReduceTensorDescriptor:
    summary: A reduction. It runs over the axes in which the output has size 1.
    facts:
      settings: miopenGetReduceTensorDescriptor(self)
    methods:
      miopenSetReduceTensorDescriptor:
        summary: Choose the operation, the type it computes in, and whether it gives (32-bit) indices.
        effect: set
      miopenGetReduceTensorDescriptor:
        summary: What `set` was given.
        result: ReduceTensorSettings
        out:
          - reduceTensorOp
          - reduceTensorCompType
          - reduceTensorNanOpt
          - reduceTensorIndices
          - reduceTensorIndicesType
      miopenGetReductionIndicesSize: &size
        summary: The bytes of the indices that `reduce` writes; 0 if it writes none.
        name: get_indices_size
        require:
          Each size of c must be that of a, or 1, and the ranks equal: >-
            cDesc.rank == aDesc.rank
            and all(size in (1, full) for size, full in zip(cDesc.shape, aDesc.shape))
      miopenGetReductionWorkspaceSize:
        <<: *size
        summary: The bytes of scratch that `reduce` needs.
        name: get_workspace_size
      miopenReduceTensor:
        summary: Compute `c = alpha * reduce(a) + beta * c`. Indices count over the reduced axes.
        name: reduce
        let:
          index_bytes: miopenGetReductionIndicesSize(handle, self, A, C)
          scalar_type: "'float64' if A.dtype == 'float64' else 'float32'"
          computes_in: dtype(self.settings.comp_type)
        parameters:
          indices:
            bytes: index_bytes
            dtype: "'uint32' if indices.holds(1, 'uint32') else 'int32'"
            size: indicesSizeInBytes
            default: null
            optional: index_bytes == 0
          workspace: {bytes: "miopenGetReductionWorkspaceSize(handle, self, A, C)", alignment: 64}
          alpha: {scalar: scalar_type}
          beta: {scalar: scalar_type}
          A: {has: {contiguous: any}}
          C: {has: {contiguous: any}}
        require:
          The types must be float64, float32, float16, bfloat16, int32 or int8: >-
            'float8' not in A.dtype + C.dtype and 'int64' not in A.dtype + C.dtype
          The rank must be at most 6: A.rank <= 6
          A tensor must span under 2^31 elements: max(A.span, C.span) < 0x80000000
          Indices are written only by MIN, MAX and AMAX with FLATTENED_INDICES: >-
            index_bytes > 0 or not indices.holds(1)
          The indices take the strides of c, so it must be contiguous: >-
            index_bytes == 0 or C.contiguous
          An integer comp_type needs an integer a: "'int' not in computes_in or 'int' in A.dtype"
          AVG multiplies by 1 / n, so it needs a floating comp_type: >-
            'int' not in computes_in or self.settings.op != MIOPEN_REDUCE_TENSOR_AVG
          An integer comp_type or c needs whole scalars: >-
            alpha % 1 == beta % 1 == 0 or not ('int' in computes_in or 'int' in C.dtype)
          # Longer reductions store their partial results in the type of a.
          At most 1024 int8 elements can be summed or multiplied into each result: >-
            A.dtype != 'int8' or A.size <= 1024 * C.size or self.settings.op in (
              MIOPEN_REDUCE_TENSOR_MIN, MIOPEN_REDUCE_TENSOR_MAX, MIOPEN_REDUCE_TENSOR_AMAX)
        corrections:
          Sums, squares, scalars and roots are taken in a type that holds them, at least float32:
            when: >-
              self.settings.op == MIOPEN_REDUCE_TENSOR_NORM2 or 'int' not in computes_in
              and (A.dtype != 'float32' or computes_in not in ('float32', 'float64'))
            by: exact_reduction
