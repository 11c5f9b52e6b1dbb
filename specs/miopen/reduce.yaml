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
    methods:
      miopenSetReduceTensorDescriptor:
        summary: Choose the operation, the type it computes in, and whether it gives indices.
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
        out: [sizeInBytes]
        require:
          Each size of c must be that of a, or 1: >-
            cDesc.rank == aDesc.rank
            and all(size in (1, full) for size, full in zip(cDesc.shape, aDesc.shape))
      miopenGetReductionWorkspaceSize:
        <<: *size
        summary: The bytes of scratch that `reduce` needs.
        name: get_workspace_size
      miopenReduceTensor:
        summary: "Compute `c = alpha * reduce(a) + beta * c`. Indices count over the reduced axes."
        name: reduce
        let:
          index_bytes: miopenGetReductionIndicesSize(handle, self, A, C)
          scalar_type: "'float64' if A.dtype == 'float64' else 'float32'"
        parameters:
          indices:
            bytes: index_bytes
            dtype: "'int32'"
            size: indicesSizeInBytes
            default: null
            needed: index_bytes > 0
          workspace:
            bytes: miopenGetReductionWorkspaceSize(handle, self, A, C)
            size: workspaceSizeInBytes
            scratch: true
          alpha: {scalar: scalar_type}
          beta: {scalar: scalar_type}
        require:
          The rank must be at most 6: A.rank <= 6
