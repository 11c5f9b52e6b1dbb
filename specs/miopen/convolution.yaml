summary: Convolution, by algorithm after a Find call or by solution in immediate mode.

enums:
  ConvolutionMode: {prefix: miopen}
  ConvolutionAttrib: {prefix: MIOPEN_CONVOLUTION_ATTRIB_}
  ConvolutionFindMode: {prefix: miopenConvolutionFindMode}
  F8RoundingMode: {prefix: miopenF8RoundingMode}
  ConvAlgorithm: {prefix: miopenConvolutionAlgo}
  ConvFwdAlgorithm: {prefix: miopenConvolutionFwdAlgo}
  ConvBwdWeightsAlgorithm: {prefix: miopenConvolutionBwdWeightsAlgo}
  ConvBwdDataAlgorithm:
    prefix: miopenConvolutionBwdDataAlgo
    names: {miopenTransposeBwdDataAlgoGEMM: TRANSPOSE_GEMM}

records:
  ConvFwdAlgoPerf:
    summary: An algorithm, the milliseconds that it took, and the bytes of workspace that it needs.
    type: miopenConvAlgoPerf_t
    fields: [fwd_algo, time, memory]
    names: {fwd_algo: algo}
  ConvBwdDataAlgoPerf:
    summary: An algorithm, the milliseconds that it took, and the bytes of workspace that it needs.
    type: miopenConvAlgoPerf_t
    fields: [bwd_data_algo, time, memory]
    names: {bwd_data_algo: algo}
  ConvBwdWeightsAlgoPerf:
    summary: An algorithm, the milliseconds that it took, and the bytes of workspace that it needs.
    type: miopenConvAlgoPerf_t
    fields: [bwd_weights_algo, time, memory]
    names: {bwd_weights_algo: algo}
  ConvSolution:
    summary: A solver for immediate mode. Its time is a guess unless a Find call has measured it.
    fields: [time, workspace_size, solution_id, algorithm]

classes:
  ConvolutionDescriptor:
    summary: A convolution (a cross-correlation, as in other frameworks), or its transpose.
    facts:
      settings: miopenGetConvolutionNdDescriptor(self)
      transposed: self.settings.mode == miopenTranspose
      geometry: >-
        geometry_of(self.settings.mode, miopenGetConvolutionGroupCount(self),
        self.settings.pads, self.settings.strides, self.settings.dilations)
    attributes:
      - get: miopenGetConvolutionAttribute
        set: miopenSetConvolutionAttribute
        members:
          MIOPEN_CONVOLUTION_ATTRIB_FP16_ALT_IMPL:
            summary: "Whether gfx90a computes float16 with a wider range: 1, 0, or -1 for backward only."
            type: int
            min: -1
            max: 1
          MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC:
            summary: Whether only solvers with repeatable results are considered.
            type: int
            holds: bool
          MIOPEN_CONVOLUTION_ATTRIB_FP8_ROUNDING_MODE:
            summary: How results are rounded to float8.
            type: int
            holds: F8RoundingMode
    methods:
      miopenInitConvolutionDescriptor:
        summary: Describe a 2-D convolution. Every other setting returns to its default.
        name: set
        effect: set
        parameters:
          c_mode: &mode {name: mode}
          pad_h: {min: 0}
          pad_w: {min: 0}
          stride_h: {min: 1}
          stride_w: {min: 1}
          dilation_h: {min: 1}
          dilation_w: {min: 1}
      miopenInitConvolutionNdDescriptor:
        summary: Like `set`, with one pad, stride and dilation for each spatial dimension.
        name: set_nd
        effect: set
        new: new_nd
        parameters:
          padA: {name: pads, length: spatialDim, min: 0}
          strideA: {name: strides, length: spatialDim, min: 1}
          dilationA: {name: dilations, length: spatialDim, min: 1}
          c_mode: *mode
        require:
          A convolution has at least one dimension: len(padA) > 0
      miopenGetConvolutionDescriptor:
        summary: What `set` was given. GROUP_CONV and DEPTHWISE read back as CONVOLUTION.
        result: Convolution2d
        out: [c_mode, pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w]
        parameters: {c_mode: *mode}
        require: &is_2d
          The convolution must be 2-D: miopenGetConvolutionSpatialDim(self) == 2
      miopenGetConvolutionNdDescriptor:
        summary: What `set_nd` was given.
        result: ConvolutionNd
        out: [spatialDim, c_mode]
        parameters:
          requestedSpatialDim: {value: miopenGetConvolutionSpatialDim(self)}
          padA: {name: pads, out: true, length: requestedSpatialDim}
          strideA: {name: strides, out: true, length: requestedSpatialDim}
          dilationA: {name: dilations, out: true, length: requestedSpatialDim}
          c_mode: *mode
      miopenGetConvolutionSpatialDim: {summary: The number of spatial dimensions., out: [spatialDim]}
      miopenSetConvolutionGroupCount:
        summary: Split the channels into groups, each with its own share of the filters.
        effect: change
        parameters: {groupCount: {min: 1}}
      miopenGetConvolutionGroupCount: {summary: The number of groups., out: [groupCount]}
      miopenSetTransposeConvOutputPadding:
        summary: Add rows and columns to the output shape of a transposed 2-D convolution.
        name: set_transpose_output_padding
        effect: change
        parameters: {adj_h: {min: 0}, adj_w: {min: 0}}
        require: *is_2d
      miopenSetTransposeConvNdOutputPadding:
        summary: Add to each spatial size of the output shape of a transposed convolution.
        name: set_transpose_nd_output_padding
        effect: change
        parameters: {adjA: {name: padding, length: spatialDim, min: 0}}
        require:
          There is one padding for each spatial dimension: len(adjA) == len(self.settings.pads)
      miopenSetConvolutionFindMode:
        summary: Say how much the Find calls measure, and how much they look up or guess.
        effect: change
      miopenGetConvolutionFindMode: {summary: The find mode., out: [findMode]}

      miopenGetConvolutionForwardOutputDim:
        summary: The shape of the output of a 2-D convolution.
        result: ConvolutionOutputDim
        out: [n, c, h, w]
        parameters: {inputTensorDesc: {name: x}, filterDesc: {name: w}, w: {name: width}, h: {name: height}}
        let: &layouts
          x_layout: lies(inputTensorDesc)
          w_layout: lies(filterDesc)
        require:
          <<: *is_2d
          w must suit x: &suits output_channels(self.geometry, x_layout, w_layout) > 0
        ensure:
          # MIOpen gives 1 for a size under 1, and cuts a large one to 32 bits.
          a size of the output is under 1, or does not fit in 32 bits: >-
            is_output_shape(self.geometry, x_layout, w_layout, (n, c, h, w))
      miopenGetConvolutionNdForwardOutputDim:
        summary: The shape of the output.
        out: [nDim]
        parameters:
          inputTensorDesc: {name: x}
          filterDesc: {name: w}
          outputTensorDimA: {name: dims, out: true, length: nDim, capacity: inputTensorDesc.rank}
        let: *layouts
        require:
          w must suit x: *suits
        ensure:
          a size of the output is under 1, or does not fit in 32 bits: >-
            is_output_shape(self.geometry, x_layout, w_layout, outputTensorDimA)

      miopenConvolutionForwardGetWorkSpaceSize:
        summary: The bytes of scratch that `find_forward_algorithm` can use.
        parameters: &forward_tensors
          xDesc: {instead: "as_read(xDesc, wDesc, yDesc)"}
          wDesc: {instead: "as_read(wDesc, xDesc, yDesc)"}
          yDesc: {instead: "as_read(yDesc, xDesc, wDesc)"}
        require: &forward_fits
          The tensors must fit the convolution: fits(self, xDesc, wDesc, yDesc)
      miopenFindConvolutionForwardAlgorithm:
        summary: Compile and time algorithms for `forward`, the fastest first. It overwrites `y`.
        parameters:
          <<: &forward_operands
            x: {has: &any_layout {contiguous: any}, instead: "as_read(x, w, y)"}
            w: {has: *any_layout, instead: "as_read(w, x, y)"}
            y: {has: *any_layout, instead: "as_read(y, x, w)"}
          requestAlgoCount: &algo_count {default: 8, min: 1, max: 1024}
          perfResults: &results
            out: true
            length: returnedAlgoCount
            capacity: requestAlgoCount
            holds: ConvFwdAlgoPerf
          exhaustiveSearch: {default: false}
          # Find leaves out the solvers for which the workspace is too small.
          workSpace: &scratch
            size: workSpaceSize
            bytes: 0
            scratch: miopenConvolutionForwardGetWorkSpaceSize(handle, w, x, self, y)
        require: *forward_fits
      miopenConvolutionForward:
        summary: Convolve `x` with `w` into `y`, by an algorithm that Find gave on this handle.
        reasons: &unfound
          miopenStatusUnknownError: An algorithm serves only once Find has given it, on this handle
        let:
          # The sizes that come with the solutions are from a database, and may be short.
          solvers: solvers_of(miopenConvolutionForwardGetSolution(handle, w, x, self, y, 256), algo)
          sizes: >-
            tuple(miopenConvolutionForwardGetSolutionWorkspaceSize(handle, w, x, self, y, each)
            for each in solvers) or (0,)
        parameters:
          <<: *forward_operands
          alpha: &scalar {scalar: "'float64' if wDesc.dtype == 'float64' else 'float32'"}
          beta: *scalar
          workSpace: &algo_scratch {<<: *scratch, bytes: "sizes[0]", scratch: max(sizes)}
        require: *forward_fits
      miopenConvolutionForwardGetSolutionCount:
        summary: The most solutions that `forward_get_solution` can give.
        parameters: *forward_tensors
        require: *forward_fits
      miopenConvolutionForwardGetSolution:
        summary: The solutions for `forward_immediate`, the fastest first. Nothing is run.
        parameters:
          <<: *forward_tensors
          maxSolutionCount: &solution_count {default: 256, min: 1, max: 1024}
          solutions: &solutions {out: true, length: solutionCount, capacity: maxSolutionCount}
        require: *forward_fits
      miopenConvolutionForwardGetSolutionWorkspaceSize:
        summary: The bytes of scratch that `forward_immediate` needs with this solution.
        parameters: *forward_tensors
        require: &forward_solves
          <<: *forward_fits
          # MIOpen runs any solver on any problem. Its naive ones, 85 to 87, solve them all.
          The solution must be naive, or one that forward_get_solution gives: >-
            solution_id == (86 if self.transposed else 85) or is_listed(
            miopenConvolutionForwardGetSolution(handle, wDesc, xDesc, self, yDesc, 256), solution_id)
      miopenConvolutionForwardCompileSolution:
        summary: Compile a solution now, so that the first `forward_immediate` need not.
        parameters: *forward_tensors
        require: *forward_solves
      miopenConvolutionForwardImmediate:
        summary: Convolve `x` with `w` into `y`, by one solution and with no Find call.
        parameters:
          <<: *forward_operands
          workSpace:
            size: workSpaceSize
            scratch: true
            bytes: miopenConvolutionForwardGetSolutionWorkspaceSize(handle, w, x, self, y, solution_id)

      miopenConvolutionBackwardDataGetWorkSpaceSize:
        summary: The bytes of scratch that `find_backward_data_algorithm` can use.
        parameters: &data_tensors
          dyDesc: {instead: "as_read(dyDesc, wDesc, dxDesc)"}
          wDesc: {instead: "as_read(wDesc, dyDesc, dxDesc)"}
          dxDesc: {instead: "as_read(dxDesc, dyDesc, wDesc)"}
        require: &data_fits
          The tensors must fit the convolution: fits(self, dxDesc, wDesc, dyDesc)
      miopenFindConvolutionBackwardDataAlgorithm:
        summary: Compile and time algorithms for `backward_data`. It overwrites `dx`.
        parameters:
          <<: &data_operands
            dy: {has: *any_layout, instead: "as_read(dy, w, dx)"}
            w: {has: *any_layout, instead: "as_read(w, dy, dx)"}
            dx: {has: *any_layout, instead: "as_read(dx, dy, w)"}
          requestAlgoCount: *algo_count
          perfResults: {<<: *results, holds: ConvBwdDataAlgoPerf}
          exhaustiveSearch: {default: false}
          workSpace:
            <<: *scratch
            scratch: miopenConvolutionBackwardDataGetWorkSpaceSize(handle, dy, w, self, dx)
        require: *data_fits
      miopenConvolutionBackwardData:
        summary: Compute the gradient `dx`, by an algorithm that Find gave on this handle.
        reasons: *unfound
        let:
          solvers: solvers_of(miopenConvolutionBackwardDataGetSolution(handle, dy, w, self, dx, 256), algo)
          sizes: >-
            tuple(miopenConvolutionBackwardDataGetSolutionWorkspaceSize(handle, dy, w, self, dx, each)
            for each in solvers) or (0,)
        parameters: {<<: *data_operands, alpha: *scalar, beta: *scalar, workSpace: *algo_scratch}
        require: *data_fits
      miopenConvolutionBackwardDataGetSolutionCount:
        summary: The most solutions that `backward_data_get_solution` can give.
        parameters: *data_tensors
        require: *data_fits
      miopenConvolutionBackwardDataGetSolution:
        summary: The solutions for `backward_data_immediate`, the fastest first. Nothing is run.
        parameters: {<<: *data_tensors, maxSolutionCount: *solution_count, solutions: *solutions}
        require: *data_fits
      miopenConvolutionBackwardDataGetSolutionWorkspaceSize:
        summary: The bytes of scratch that `backward_data_immediate` needs with this solution.
        parameters: *data_tensors
        require: &data_solves
          <<: *data_fits
          The solution must be naive, or one that backward_data_get_solution gives: >-
            solution_id == (85 if self.transposed else 86) or is_listed(
            miopenConvolutionBackwardDataGetSolution(handle, dyDesc, wDesc, self, dxDesc, 256),
            solution_id)
      miopenConvolutionBackwardDataCompileSolution:
        summary: Compile a solution now, so that the first `backward_data_immediate` need not.
        parameters: *data_tensors
        require: *data_solves
      miopenConvolutionBackwardDataImmediate:
        summary: Compute the gradient `dx`, by one solution and with no Find call.
        parameters:
          <<: *data_operands
          workSpace:
            size: workSpaceSize
            scratch: true
            bytes: >-
              miopenConvolutionBackwardDataGetSolutionWorkspaceSize(handle, dy, w, self, dx, solution_id)

      miopenConvolutionBackwardWeightsGetWorkSpaceSize:
        summary: The bytes of scratch that `find_backward_weights_algorithm` can use.
        parameters: &weights_tensors
          dyDesc: {instead: "as_read(dyDesc, xDesc, dwDesc)"}
          xDesc: {instead: "as_read(xDesc, dyDesc, dwDesc)"}
          dwDesc: {instead: "as_read(dwDesc, dyDesc, xDesc)"}
        require: &weights_fit
          The tensors must fit the convolution: fits(self, xDesc, dwDesc, dyDesc)
      miopenFindConvolutionBackwardWeightsAlgorithm:
        summary: Compile and time algorithms for `backward_weights`. It overwrites `dw`.
        parameters:
          <<: &weights_operands
            dy: {has: *any_layout, instead: "as_read(dy, x, dw)"}
            x: {has: *any_layout, instead: "as_read(x, dy, dw)"}
            dw: {has: *any_layout, instead: "as_read(dw, dy, x)"}
          requestAlgoCount: *algo_count
          perfResults: {<<: *results, holds: ConvBwdWeightsAlgoPerf}
          exhaustiveSearch: {default: false}
          workSpace:
            <<: *scratch
            scratch: miopenConvolutionBackwardWeightsGetWorkSpaceSize(handle, dy, x, self, dw)
        require: *weights_fit
      miopenConvolutionBackwardWeights:
        summary: Compute the gradient `dw`, by an algorithm that Find gave on this handle.
        reasons: *unfound
        let:
          solvers: solvers_of(miopenConvolutionBackwardWeightsGetSolution(handle, dy, x, self, dw, 256), algo)
          sizes: >-
            tuple(miopenConvolutionBackwardWeightsGetSolutionWorkspaceSize(handle, dy, x, self, dw, each)
            for each in solvers) or (0,)
        parameters:
          <<: *weights_operands
          alpha: &weights_scalar {scalar: "'float64' if dw.dtype == 'float64' else 'float32'"}
          beta: *weights_scalar
          workSpace: *algo_scratch
        require: *weights_fit
      miopenConvolutionBackwardWeightsGetSolutionCount:
        summary: The most solutions that `backward_weights_get_solution` can give.
        parameters: *weights_tensors
        require: *weights_fit
      miopenConvolutionBackwardWeightsGetSolution:
        summary: The solutions for `backward_weights_immediate`, the fastest first. Nothing is run.
        parameters: {<<: *weights_tensors, maxSolutionCount: *solution_count, solutions: *solutions}
        require: *weights_fit
      miopenConvolutionBackwardWeightsGetSolutionWorkspaceSize:
        summary: The bytes of scratch that `backward_weights_immediate` needs with this solution.
        parameters: *weights_tensors
        require: &weights_solve
          <<: *weights_fit
          The solution must be naive, or one that backward_weights_get_solution gives: >-
            solution_id == 87 or is_listed(
            miopenConvolutionBackwardWeightsGetSolution(handle, dyDesc, xDesc, self, dwDesc, 256),
            solution_id)
      miopenConvolutionBackwardWeightsCompileSolution:
        summary: Compile a solution now, so that the first `backward_weights_immediate` need not.
        parameters: *weights_tensors
        require: *weights_solve
      miopenConvolutionBackwardWeightsImmediate:
        summary: Compute the gradient `dw`, by one solution and with no Find call.
        parameters:
          <<: *weights_operands
          workSpace:
            size: workSpaceSize
            scratch: true
            bytes: >-
              miopenConvolutionBackwardWeightsGetSolutionWorkspaceSize(
              handle, dy, x, self, dw, solution_id)
