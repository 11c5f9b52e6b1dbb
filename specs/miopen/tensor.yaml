summary: Tensor descriptors.

enums:
  TensorLayout:
    prefix: miopenTensor
    names:
      miopenTensorNCHWc4: NCHWC4
      miopenTensorNCHWc8: NCHWC8
      miopenTensorCHWNc4: CHWNC4
      miopenTensorCHWNc8: CHWNC8

classes:
  TensorDescriptor:
    summary: The element type, shape and strides of a tensor.
    facts:
      layout: miopenGetTensorDescriptor(self)
      dtype: dtype(self.layout.data_type)
      shape: self.layout.dims
      rank: len(self.shape)
      size: prod(self.shape)
      strides: tidy_strides(self.shape, self.layout.strides)
      nbytes: miopenGetTensorNumBytes(self)
      contiguous: self.strides == packed(self.shape) and not self.vectorized
      span: span(self.shape, self.strides)
      # The size and stride of each axis that has more than one element.
      axes: tuple(axis for axis in zip(self.shape, self.strides) if axis[0] > 1)
      dense: >-
        self.span == self.size and all(
          stride == prod(inner[0] for inner in self.axes if inner[1] < stride)
          for size, stride in self.axes)
      # In row-major order, with gaps allowed between rows but not inside them.
      row_major: >-
        self.strides[-1] == 1
        and all(outer[1] >= prod(inner) for outer, inner in zip(self.axes, self.axes[1:]))
      # MIOpen merges two axes by a division of their strides, and overlooks its remainder.
      flattens: >-
        all(outer[1] // inner[1] != inner[0] or outer[1] % inner[1] == 0
          for outer, inner in zip(self.axes, self.axes[1:]))
    notes:
      # The getters return 32-bit integers, whatever the descriptor holds.
      too_large: false
      vectorized: false
      cast: false
    array:
      require:
        MIOpen's kernels cannot read a vectorized layout here: not self.vectorized
      from_array:
        call: miopenSetTensorDescriptor
        require:
          MIOpen cannot describe an empty array: 0 not in array.shape
          MIOpen cannot describe a broadcast array: 0 not in array.strides
        arguments:
          dataType: element_type(array.dtype)
          dimsA: array.shape or (1,)
          stridesA: array.strides or (1,)
    methods:
      miopenSetTensorDescriptor: &set_nd
        summary: Describe a tensor of any rank. Strides count elements; None means row-major.
        name: set_nd
        effect: set
        parameters:
          dimsA: {name: dims, length: nbDims, min: 1}
          stridesA: {name: strides, length: nbDims, min: 1, optional: true}
        let:
          steps: packed(dimsA) if stridesA is null else stridesA
        require:
          A tensor has at least one dimension: len(dimsA) > 0
          The strides must be as many as the dims: len(steps) == len(dimsA)
          A tensor must span under 2^60 elements: span(dimsA, steps) < 0x1000000000000000
        remember:
          too_large: max(*dimsA, *steps) > 0x7FFFFFFF
          vectorized: false
          cast: false
      miopenSetTensorDescriptorV2:
        <<: *set_nd
        summary: Like `set_nd`, with 64-bit sizes, which the getters cannot read back.
        name: set_nd_v2
      miopenSet4dTensorDescriptor:
        summary: Describe a contiguous NCHW tensor.
        effect: set
        new: new_4d
        parameters: {n: {min: 1}, c: {min: 1}, h: {min: 1}, w: {min: 1}}
        require:
          A tensor must span under 2^60 elements: n * c * h * w < 0x1000000000000000
        remember: {too_large: c * h * w > 0x7FFFFFFF, vectorized: false, cast: false}
      miopenSet4dTensorDescriptorEx:
        summary: Describe a tensor of rank 4, with strides that count elements.
        effect: set
        parameters:
          n: &positive {min: 1}
          c: *positive
          h: *positive
          w: *positive
          nStride: *positive
          cStride: *positive
          hStride: *positive
          wStride: *positive
        require:
          A tensor must span under 2^60 elements: >-
            span((n, c, h, w), (nStride, cStride, hStride, wStride)) < 0x1000000000000000
        remember: {too_large: false, vectorized: false, cast: false}
      miopenSetNdTensorDescriptorWithLayout:
        summary: Describe a packed tensor. `dims` are N, C, then the rest, whatever the layout.
        effect: set
        parameters:
          lens: {name: dims, length: num_lens, min: 1}
        let:
          vector: >-
            4 if tensorLayout in (miopenTensorNCHWc4, miopenTensorCHWNc4)
            else 8 if tensorLayout in (miopenTensorNCHWc8, miopenTensorCHWNc8) else 1
        require:
          A layout needs as many dimensions as it has letters: >-
            len(lens) == (5 if tensorLayout in (miopenTensorNCDHW, miopenTensorNDHWC) else 4)
          A vectorized layout needs whole vectors of channels: lens[1] % vector == 0
          A tensor must span under 2^60 elements: prod(lens) < 0x1000000000000000
        remember:
          too_large: >-
            0x7FFFFFFF < prod(lens) // (
              lens[1] // vector
              if tensorLayout in (miopenTensorCHWN, miopenTensorCHWNc4, miopenTensorCHWNc8)
              else lens[0])
          vectorized: vector > 1
          cast: false
      miopenGet4dTensorDescriptor:
        summary: The type, shape and strides of a tensor of rank 4.
        result: Tensor4d
        out: [dataType, n, c, h, w, nStride, cStride, hStride, wStride]
        require:
          The tensor must have rank 4: miopenGetTensorDescriptorSize(self) == 4
        ensure:
          a size or stride does not fit in the 32 bits that it returns: self.rank == 4
      miopenGetTensorDescriptor:
        summary: The type, shape and strides.
        name: get_nd
        result: TensorNd
        out: [dataType]
        let:
          rank: miopenGetTensorDescriptorSize(self)
        parameters:
          dimsA: {name: dims, out: true, length: rank}
          stridesA: {name: strides, out: true, length: rank}
        ensure:
          # The later tests are for a descriptor that other code has set.
          a size or stride does not fit in the 32 bits that it returns: >-
            not self.too_large and all(each > 0 for each in (*dimsA, *stridesA))
            and size_in_bytes(span(dimsA, stridesA) + 8, dtype(dataType))
            > miopenGetTensorNumBytes(self)
      miopenGetTensorDescriptorSize: {summary: The rank., out: [size]}
      miopenGetTensorNumBytes:
        summary: The bytes from the first element to the last, gaps included.
      miopenSetTensorCastType:
        summary: Have convolutions round the elements to another type as they read them.
        effect: change
        remember: {cast: true}
