summary: Pooling, in two or three dimensions.

enums:
  PoolingMode:
    summary: AVERAGE leaves the padding out of its count, and AVERAGE_INCLUSIVE counts it.
    prefix: miopenPooling
  PoolingWorkspaceIndexMode:
    summary: Whether the index of a maximum counts within its window (MASK) or its whole image.
    prefix: miopenPoolingWorkspaceIndex
  IndexType: {summary: The type of the indices that max pooling saves., prefix: miopenIndex}

classes:
  PoolingDescriptor:
    summary: The maximum or the average of a window that slides over each image.
    facts:
      settings: miopenGetNdPoolingDescriptor(self)
      rank: len(self.settings.window)
      is_max: self.settings.mode == miopenPoolingMax
      fills_windows: all(pad < size for pad, size in zip(self.settings.pads, self.settings.window))
    methods:
      miopenSet2dPoolingDescriptor:
        summary: Describe pooling over images. The index type and mode return to their defaults.
        effect: set
        new: new_2d
        parameters:
          windowHeight: {min: 1}
          windowWidth: {min: 1}
          pad_h: {min: 0}
          pad_w: {min: 0}
          stride_h: {min: 1}
          stride_w: {min: 1}
      miopenSetNdPoolingDescriptor:
        summary: Like `set_2d`, over images or volumes.
        effect: set
        new: new_nd
        parameters:
          windowDimA: {name: window, length: nbDims, min: 1}
          padA: {name: pads, length: nbDims, min: 0}
          stridesA: {name: strides, length: nbDims, min: 1}
        require:
          A window has at least one dimension: len(windowDimA) > 0
      miopenGet2dPoolingDescriptor:
        summary: The settings of pooling over images.
        result: Pooling2d
        out: [mode, windowHeight, windowWidth, pad_h, pad_w, stride_h, stride_w]
        require:
          The window must have two dimensions: self.rank == 2
      miopenGetNdPoolingDescriptor:
        summary: The settings, in any number of dimensions.
        result: PoolingNd
        out: [mode, nbDims]
        parameters:
          windowDimA: &read
            name: window
            out: true
            length: nbDims
            capacity: nbDimsRequested
            probe: true
          padA: {<<: *read, name: pads}
          stridesA: {<<: *read, name: strides}
      miopenSetPoolingIndexType:
        summary: Choose the type of the saved indices. It must be able to count past the last one.
        effect: change
      miopenGetPoolingIndexType: {summary: The type of the saved indices., out: [index_type]}
      miopenSetPoolingWorkSpaceIndexMode:
        summary: Choose what the saved indices count.
        effect: change
        parameters: {workspace_index: {name: mode}}
      miopenGetPoolingWorkSpaceIndexMode:
        summary: What the saved indices count.
        out: [workspace_index]
      miopenGetPoolingNdForwardOutputDim:
        summary: The shape of the output for this input.
        parameters:
          tensorDesc: {name: x}
          dims: {value: tensorDesc.rank}
          tensorDimArr: {out: true, length: tensorDesc.rank}
        require: &fits
          x must have two more dimensions than the window: tensorDesc.rank == self.rank + 2
          The window must fit in the padded input, and that in 31 bits: >-
            all(window <= size + 2 * pad <= 0x7FFFFFFF for window, size, pad
            in zip(self.settings.window, tensorDesc.shape[2:], self.settings.pads))
      miopenGetPoolingForwardOutputDim:
        summary: The shape of the output for an input of rank 4.
        result: PoolingOutputDim
        out: [n, c, h, w]
        parameters: {tensorDesc: {name: x, has: {rank: 4}}}
        require: *fits
      miopenPoolingGetWorkSpaceSizeV2:
        summary: The bytes of the indices that `forward` saves for `backward`; 0 for an average.
        name: get_workspace_size
        parameters: {yDesc: {has: {rank: self.rank + 2}}}
      miopenPoolingGetWorkSpaceSize:
        summary: Like `get_workspace_size`, for max pooling with indices of type UINT8 only.
        name: get_uint8_workspace_size
      miopenPoolingForward:
        summary: >-
          Pool `x` into `y`. With `do_backward`, max pooling also saves its indices.
          A maximum skips NaN, and is never below the lowest finite number.
        let: &copies
          # MIOpen pools other layouts through copies in the workspace, which its query leaves out.
          is_row_major: x.layout.strides == packed(x.shape) and y.layout.strides == packed(y.shape)
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          x: &input {has: {contiguous: any, dense: true}}
          y: &output
            has:
              contiguous: any
              dense: true
              dtype: x.dtype
              shape: miopenGetPoolingNdForwardOutputDim(self, x)
          do_backward: {default: false}
          workSpace:
            bytes: miopenPoolingGetWorkSpaceSizeV2(self, y) if do_backward else 0
            size: workSpaceSize
            scratch: true
            optional: not (do_backward and self.is_max)
        require: &computable
          Each pad must be smaller than the window: self.fills_windows
          MIOpen counts these elements in 31 bits: max(x.size, y.size) <= 0x7FFFFFFF
          The type must be float32, float16 or bfloat16: >-
            x.dtype in ('float32', 'float16', 'bfloat16')
        corrections:
          Other layouts, bfloat16 and float16's sums are computed in row-major float32:
            when: not is_row_major or x.dtype == 'bfloat16' or x.dtype == 'float16' and not self.is_max
            by: staged_pooling
            unsafe_if: not is_row_major
        reasons: &index_limits
          miopenStatusBadParm: &indices >-
            Max pooling needs an index type that can count past a window or, in IMAGE mode, an image;
            volumes need IMAGE mode
          miopenStatusUnknownError: *indices
          miopenStatusNotImplemented: *indices
      miopenPoolingBackward:
        summary: Compute `dx`. Max pooling needs the workspace that `forward` has filled.
        let: *copies
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          y: *output
          dy: {like: y, has: {contiguous: any, layout: y.layout}}
          x: *input
          dx: {like: x, has: {contiguous: any, layout: x.layout}}
          workSpace:
            bytes: miopenPoolingGetWorkSpaceSizeV2(self, y)
            scratch: true
            optional: not self.is_max
        require: *computable
        corrections:
          Other layouts and 16-bit types are computed in row-major float32:
            when: not is_row_major or x.dtype != 'float32'
            by: staged_pooling_gradient
            unsafe_if: not is_row_major or x.dtype == 'bfloat16'
        reasons: *index_limits
