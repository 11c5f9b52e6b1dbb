summary: "Recurrent networks: plain, LSTM and GRU."

enums:
  RNNMode: {prefix: [miopenRNN, miopen]}
  RNNInputMode: {prefix: miopenRNN}
  RNNAlgo: {prefix: miopenRNN}
  RNNDirectionMode: {prefix: miopenRNN}
  RNNBiasMode: {prefix: miopenRNN}
  RNNPaddingMode: {prefix: miopenRNNIO}
  RNNFWDMode: {prefix: miopenRNN}

classes:
  RNNDescriptor:
    summary: A stack of recurrent layers. Its weights lie in one buffer, which the caller holds.
    facts:
      settings: miopenGetRNNDescriptor(self)
      data_type: miopenGetRNNDescriptor_V2(self).data_type
      dtype: dtype(self.data_type)
      hidden_size: self.settings.hidden_size
      directions: 2 if self.settings.direction == miopenRNNbidirection else 1
      # MIOpen numbers each direction of a layer as a layer.
      depth: self.settings.layers * self.directions
      output_size: self.hidden_size * self.directions
      is_lstm: self.settings.mode == miopenLSTM
      gates: 4 if self.is_lstm else 3 if self.settings.mode == miopenGRU else 1
      has_bias: self.settings.bias_mode == miopenRNNwithBias
      skips_input: self.settings.input_mode == miopenRNNskip
      padded: miopenGetRNNPaddingMode(self) == miopenRNNIOWithPadding
      # MIOpen's offsets are 32-bit counts of elements.
      max_bytes: size_in_bytes(0x7FFFFFFF, self.dtype)
      written: "('states',)"
    notes:
      has_own_dropout: false
    methods:
      miopenSetRNNDescriptor: &set
        summary: Describe a network without dropout. This also turns padding off.
        effect: set
        parameters: &settings
          hsize: {name: hidden_size, min: 1}
          nlayers: {name: layers, min: 1}
          inMode: {name: input_mode}
        require:
          There must be under 2^31 weights: nlayers * hsize * hsize <= 0x7FFFFFFF
        remember: {has_own_dropout: false}
      miopenSetRNNDescriptor_V2:
        <<: *set
        summary: Like `set`, with dropout between the layers in training.
        parameters:
          <<: *settings
          dropoutDesc: {name: dropout, keep: true}
        remember: {has_own_dropout: true}
      miopenGetRNNDescriptor:
        summary: What `set` was given, less the type.
        result: RNNSettings
        out: [rnnMode, algoMode, inputMode, dirMode, biasMode, hiddenSize, layer]
        parameters: &setting_names
          algoMode: {name: algo}
          dirMode: {name: direction}
          layer: {name: layers}
      miopenGetRNNDescriptor_V2:
        summary: What `set_v2` was given. The dropout descriptor is borrowed.
        result: RNNSettingsV2
        out: [hiddenSize, layer, inputMode, dirMode, rnnMode, biasMode, algoMode, dataType]
        parameters:
          <<: *setting_names
          dropoutDesc:
            name: dropout
            out: true
            ownership: child
            remember: {internal: not self.has_own_dropout}
      miopenSetRNNPaddingMode:
        summary: Say whether, with step descriptors, every step has room for the whole batch.
        effect: change
      miopenGetRNNPaddingMode: {summary: The padding mode., out: [paddingMode]}

      # The weights. Here `x` is the input of one step: only its type and vector size count.
      miopenGetRNNParamsSize:
        summary: The bytes of all weights and biases, for steps like `x`.
        parameters:
          xDesc: &step {has: {rank: 2, dtype: self.dtype}}
          dtype: {value: self.data_type}
        require: &input
          Without input weights, the input must have the hidden size: >-
            not self.skips_input or xDesc.shape[1] == self.hidden_size
        ensure:
          there are 2^31 weights or more, which MIOpen cannot address: numBytes <= self.max_bytes
      miopenGetRNNParamsDescriptor:
        summary: A descriptor of all weights and biases, for steps like `x`.
        name: get_params_descriptor
        out: [wDesc]
        parameters:
          xDesc: *step
          dtype: {value: self.data_type}
        require:
          There must be weights: miopenGetRNNParamsSize(handle, self, xDesc) > 0
      miopenGetRNNLayerParamSize:
        summary: The bytes of one weight matrix.
        parameters: &matrix
          layer: &layer {min: 0, max: self.depth - 1}
          xDesc: *step
          paramID: &gate {min: 0, max: 2 * self.gates - 1}
        require: *input
      miopenGetRNNLayerParamOffset:
        summary: One weight matrix's descriptor, and its offset in elements.
        result: RNNLayerParam
        out: [paramDesc, layerParamOffset]
        parameters:
          <<: *matrix
          paramDesc: {name: descriptor}
          layerParamOffset: {name: offset}
        require: *input
      miopenGetRNNLayerParam:
        summary: Copy one weight matrix out of `w`.
        let:
          matrix: miopenGetRNNLayerParamOffset(self, layer, xDesc, paramID).descriptor
        parameters:
          <<: *matrix
          w: &all_weights
            has: {dtype: self.dtype, nbytes: "miopenGetRNNParamsSize(handle, self, xDesc)"}
          paramDesc: {value: matrix}
          layerParam: {descriptor: paramDesc}
      miopenSetRNNLayerParam:
        summary: Copy one weight matrix into `w`.
        let:
          matrix: miopenGetRNNLayerParamOffset(self, layer, xDesc, paramID).descriptor
        parameters:
          <<: *matrix
          w: *all_weights
          # Given its true shape, MIOpen stores every matrix but the first transposed.
          paramDesc: {value: "TensorDescriptor(self.dtype, (1, matrix.size))"}
          layerParam: {bytes: matrix.nbytes, dtype: self.dtype}
        require:
          layer_param must have the matrix's shape, or be flat: >-
            layerParam.is_address or layerParam.shape in (matrix.shape, (matrix.size,))
      miopenGetRNNLayerBiasSize:
        summary: The bytes of one bias vector.
        parameters: {layer: *layer, biasID: *gate}
        require: &biased
          The network must have biases: self.has_bias
      miopenGetRNNLayerBiasOffset:
        summary: One bias vector's descriptor, and its offset in elements.
        result: RNNLayerBias
        out: [biasDesc, layerBiasOffset]
        parameters:
          <<: &vector {layer: *layer, xDesc: *step, biasID: *gate}
          biasDesc: {name: descriptor}
          layerBiasOffset: {name: offset}
        require:
          <<: [*biased, *input]
      miopenGetRNNLayerBias: &copy_bias
        summary: Copy one bias vector out of `w`.
        let:
          vector: miopenGetRNNLayerBiasOffset(self, layer, xDesc, biasID).descriptor
        parameters:
          <<: *vector
          w: *all_weights
          biasDesc: {value: vector}
          layerBias: {descriptor: biasDesc}
      miopenSetRNNLayerBias:
        <<: *copy_bias
        summary: Copy one bias vector into `w`.

      # With one descriptor of (batch, vector) for each step.
      miopenGetRNNWorkspaceSize: &size_of_steps
        summary: The bytes of the workspace, for the calls that take step descriptors.
        let: {steps: xDesc}
        parameters:
          xDesc: &x_steps {name: x_steps, length: sequenceLen}
        require: &steps
          There must be at least one step: len(steps) > 0
          Each step must be a contiguous (batch, vector) of the network's type: >-
            all(each.rank == 2 and each.contiguous and each.dtype == self.dtype for each in steps)
          All steps must have one vector size, and the batch must not grow: >-
            all(each.shape[1] == steps[0].shape[1] for each in steps)
            and all(one.shape[0] >= other.shape[0] for one, other in zip(steps, steps[1:]))
      miopenGetRNNTrainingReserveSize:
        <<: *size_of_steps
        summary: The bytes of the reserve space, for the calls that take step descriptors.
      miopenGetRNNInputTensorSize: &size_of_tensor
        <<: *size_of_steps
        summary: The bytes of the whole input or output that has these steps.
        parameters:
          xDesc: {name: x_steps, length: seqLen}
      miopenGetRNNHiddenTensorSize:
        <<: *size_of_tensor
        summary: The bytes of a hidden or cell state.
      miopenRNNForwardInference:
        summary: Run the network over steps that have a descriptor each.
        let: &forward_steps
          steps: xDesc
          outputs: yDesc
          <<: &sizes_of_steps
            input_bytes: miopenGetRNNInputTensorSize(handle, self, steps)
            output_bytes: miopenGetRNNInputTensorSize(handle, self, outputs)
            weight_bytes: miopenGetRNNParamsSize(handle, self, steps[0])
            workspace_bytes: miopenGetRNNWorkspaceSize(handle, self, steps)
            reserve_bytes: miopenGetRNNTrainingReserveSize(handle, self, steps)
            state: TensorDescriptor(self.dtype, (self.depth, steps[0].shape[0], self.hidden_size))
        parameters: &inference
          xDesc: *x_steps
          x: &x {bytes: input_bytes, dtype: self.dtype}
          yDesc: &y_steps {name: y_steps, length: sequenceLen}
          y: &y {bytes: output_bytes, dtype: self.dtype}
          w: &w {has: {dtype: self.dtype, nbytes: weight_bytes}}
          # MIOpen reads these descriptors even where their buffers are null.
          hxDesc: &state {value: state}
          cxDesc: *state
          hyDesc: *state
          cyDesc: *state
          hx: &absent {default: null}
          cx: *absent
          hy: *absent
          cy: *absent
          workSpace: &scratch {bytes: workspace_bytes, scratch: true}
          # MIOpen clears as many bytes as it is told of.
          workSpaceNumBytes: &workspace_bytes {value: workspace_bytes}
        require: &inference_conditions
          <<: &all_steps
            <<: *steps
            Each output step must be (batch, directions * hidden size), with the input's batch: >-
              all(output.shape == (step.shape[0], self.output_size)
              for step, output in zip(steps, outputs))
            <<: &any_call
              # Without it, most paths leave out the first step's recurrent bias, but not all.
              A network with biases needs hx: hx is not None or not self.has_bias
              No buffer can have 2^31 elements: >-
                max(input_bytes, workspace_bytes, reserve_bytes) <= self.max_bytes
          Only an LSTM has a cell state: &cell self.is_lstm or (cx is None and cy is None)
        corrections: &padded_steps
          The padding of the result is set to 0:
            when: self.padded and steps[-1].shape != steps[0].shape
            by: with_zeros_after_steps
      miopenRNNForwardTraining:
        summary: Like `forward_inference`, with dropout; also fill the reserve space.
        reasons: &dynamic
          miopenStatusNotImplemented: &plain_lstms >-
            RNNAlgo.ROUNDED_DYNAMIC trains only one-way LSTMs with input weights and no dropout
          miopenStatusBadParm: *plain_lstms
        let:
          <<: *forward_steps
          is_training: true
          length: len(steps)
          <<: &dropout_in_use
            dropout: miopenGetDropoutDescriptor(miopenGetRNNDescriptor_V2(self).dropout, handle)
            drops: is_training and self.settings.layers > 1 and dropout.dropout > 0
        parameters:
          <<: *inference
          reserveSpace: &reserve {bytes: reserve_bytes}
          reserveSpaceNumBytes: &reserve_bytes {value: reserve_bytes}
        require:
          <<: *inference_conditions
          <<: &training_conditions
            An RNN cannot take a dropout descriptor with use_mask: not (drops and dropout.use_mask)
            To draw a mask, rocbind must have set the states: dropout.states != 0 or not drops
            Before ROCm 7, dropout in such an LSTM of 32 steps or more needs RNNAlgo.FUNDAMENTAL: >-
              not (drops and length >= 32 and self.is_lstm and self.directions == 1
              and not self.skips_input and self.settings.algo == miopenRNNdefault
              and miopenGetVersion() < (3, 5))
        corrections:
          <<: *padded_steps
          <<: &new_mask
            The states of its dropout advance before each call, so that it draws a new mask:
              when: drops
              by: with_new_states
      miopenRNNBackwardData:
        summary: After `forward_training`, compute the gradients of the input and first states.
        let:
          steps: dxDesc
          outputs: dyDesc
          <<: *sizes_of_steps
        parameters:
          yDesc: *y_steps
          y: *y
          dyDesc: {name: dy_steps, length: sequenceLen}
          dy: *y
          dxDesc: {name: dx_steps, length: sequenceLen}
          dx: *x
          w: *w
          dhyDesc: *state
          dcyDesc: *state
          hxDesc: *state
          cxDesc: *state
          dhxDesc: *state
          dcxDesc: *state
          dhy: *absent
          dcy: *absent
          hx: *absent
          cx: *absent
          dhx: *absent
          dcx: *absent
          <<: &both_spaces
            workSpace: {bytes: workspace_bytes}
            workSpaceNumBytes: *workspace_bytes
            reserveSpace: *reserve
            reserveSpaceNumBytes: *reserve_bytes
        require:
          <<: *all_steps
          y and dy must have the same steps: >-
            all(one.shape == other.shape for one, other in zip(yDesc, dyDesc))
          Only an LSTM has a cell state: &cell_gradient >-
            self.is_lstm or (cx is None and dcy is None and dcx is None)
        corrections: *padded_steps
      miopenRNNBackwardWeights:
        summary: After `backward_data`, and from the workspace that it filled, compute `dw`.
        let: *forward_steps
        parameters:
          <<: *both_spaces
          xDesc: *x_steps
          x: *x
          yDesc: *y_steps
          y: *y
          dw: *w
          hxDesc: *state
          hx: *absent
        require: *all_steps

      # With one SeqTensorDescriptor for all steps.
      miopenGetRNNTempSpaceSizes:
        summary: The bytes of the workspace and reserve space, for input like `x`.
        result: RNNTempSpaceSizes
        out: [workSpaceSize, reserveSpaceSize]
        parameters:
          xDesc: {has: {dtype: self.dtype}}
      miopenRNNForward:
        summary: Run the network. In training, apply dropout and fill the reserve space.
        reasons: *dynamic
        let:
          inputs: x
          <<: &sizes_of_sequences
            step: TensorDescriptor(self.dtype, (1, inputs.vector_size))
            input_bytes: inputs.nbytes
            weight_bytes: miopenGetRNNParamsSize(handle, self, step)
            training: miopenGetRNNTempSpaceSizes(handle, self, inputs, miopenRNNTraining)
            reserve_bytes: training.reserve_space_size
            state: TensorDescriptor(self.dtype, (self.depth, inputs.batch_size, self.hidden_size))
          workspace_bytes: miopenGetRNNTempSpaceSizes(handle, self, x, fwdMode).workspace_size
          is_training: fwdMode == miopenRNNTraining
          length: max(x.sequence_lens)
          <<: *dropout_in_use
        parameters:
          x: &sequences {has: {dtype: self.dtype}}
          y: &output_sequences
            has:
              dtype: self.dtype
              layout: inputs.layout
              max_sequence_len: inputs.max_sequence_len
              sequence_lens: inputs.sequence_lens
              vector_size: self.output_size
          hDesc: *state
          cDesc: *state
          hx: &hidden {descriptor: hDesc, default: null}
          hy: *hidden
          cx: &cells {descriptor: cDesc, default: null}
          cy: *cells
          w: &flat_weights {bytes: weight_bytes, dtype: self.dtype, size: weightSpaceSize}
          workSpace: *scratch
          workSpaceNumBytes: *workspace_bytes
          reserveSpace:
            bytes: reserve_bytes if is_training else 0
            default: null
            optional: not is_training
          # Inference demands this size too, though it never touches the buffer.
          reserveSpaceNumBytes: *reserve_bytes
        require:
          <<: &all_sequences
            Sequences without padding must be sorted, longest first: >-
              inputs.layout != miopenRNNDataSeqMajorNotPadded
              or tuple(sorted(inputs.sequence_lens)) == inputs.sequence_lens[::-1]
            <<: *any_call
          Only an LSTM has a cell state: *cell
          <<: *training_conditions
          <<: &exact_weights
            w must have exactly the weights for this vector size: >-
              w.is_address or w.nbytes == weight_bytes
        corrections:
          <<: *new_mask
          <<: &padded_sequences
            The padding of the result is set to 0:
              when: >-
                inputs.layout != miopenRNNDataSeqMajorNotPadded
                and min(inputs.sequence_lens) < inputs.max_sequence_len
              by: with_zeros_after_sequences
      miopenRNNBackwardSeqData:
        summary: After `forward` in training, compute the gradients of the input and first states.
        let:
          inputs: dx
          <<: *sizes_of_sequences
          workspace_bytes: training.workspace_size
        parameters:
          <<: *both_spaces
          y: *output_sequences
          dy: {descriptor: yDesc}
          dx: {<<: *sequences, descriptor: xDesc}
          hDesc: *state
          cDesc: *state
          hx: *hidden
          dhy: *hidden
          dhx: *hidden
          cx: *cells
          dcy: *cells
          dcx: *cells
          w: *flat_weights
        require:
          <<: *all_sequences
          <<: *exact_weights
          Only an LSTM has a cell state: *cell_gradient
        corrections: *padded_sequences
      miopenRNNBackwardWeightsSeqTensor:
        summary: After `backward_seq_data`, and from the workspace that it filled, compute `dw`.
        let:
          inputs: x
          <<: *sizes_of_sequences
          workspace_bytes: training.workspace_size
        parameters:
          <<: *both_spaces
          x: *sequences
          y: *output_sequences
          hDesc: *state
          hx: *hidden
          dw: *flat_weights
        require:
          <<: *all_sequences
          dw must have exactly the weights for this vector size: >-
            dw.is_address or dw.nbytes == weight_bytes
