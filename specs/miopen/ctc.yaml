summary: The connectionist temporal classification (CTC) loss.

enums:
  CTCLossAlgo: {prefix: MIOPEN_CTC_LOSS_ALGO_}

classes:
  CTCLossDescriptor:
    summary: The CTC loss, over scores of shape (steps, batch, classes).
    facts:
      settings: miopenGetCTCLossDescriptor(self)
    methods:
      miopenSetCTCLossDescriptor:
        summary: Name the blank class, and say whether the scores are logits or log probabilities.
        effect: set
        parameters: {blank_label_id: {min: 0}}
        require:
          # A handle caches the kernel without its type, so float16 may run the float32 one.
          The type must be FLOAT: dataType == miopenFloat
      miopenGetCTCLossDescriptor:
        summary: What `set` was given.
        result: CTCLossSettings
        out: [dataType, blank_label_id, apply_softmax_layer]
      miopenGetCTCLossWorkspaceSize:
        summary: The bytes of scratch that `loss` needs.
        reasons:
          miopenStatusBadParm: An input needs a step for each label of its target, and one between repeats
        let: {scores: probsDesc}
        parameters:
          <<: &targets
            labels: {length: sum(labelLengths), min: 0}
            # The kernel reads a first label even where there is none.
            labelLengths: {length: "scores.shape[1]", min: 1}
            inputLengths: {length: "scores.shape[1]", min: 1}
            algo: {default: MIOPEN_CTC_LOSS_ALGO_DETERMINISTIC}
          probsDesc: {has: {rank: 3, dtype: "'float32'"}}
          gradientsDesc: {has: {dtype: scores.dtype, shape: scores.shape}}
        require: &problem
          The blank must be one of the classes: self.settings.blank_label_id < scores.shape[2]
          Each label must be a class other than the blank: >-
            all(each < scores.shape[2] and each != self.settings.blank_label_id for each in labels)
          No input can have more steps than the scores: >-
            all(each <= scores.shape[0] for each in inputLengths)
      miopenCTCLoss:
        summary: Compute each sequence's loss and its gradient. `labels` holds all targets in a row.
        name: loss
        let:
          scores: probs
          workspace_bytes: >-
            miopenGetCTCLossWorkspaceSize(
            handle, probs, gradients, labels, labelLengths, inputLengths, algo, self)
        parameters:
          <<: *targets
          probs: {has: {rank: 3, dtype: "'float32'"}}
          gradients: {like: probs}
          losses: {bytes: "size_in_bytes(probs.shape[1], probs.dtype)", dtype: probs.dtype}
          workSpace: {bytes: workspace_bytes, size: workSpaceSize, alignment: 4, scratch: true}
        require:
          <<: *problem
          The workspace must be under 4 GiB: workspace_bytes <= 0xFFFFFFFF
        corrections:
          The gradient past an input's length is set to 0:
            when: min(inputLengths) < probs.shape[0]
            by: zeroed_ctc_gradients
          Before ROCm 7 it waits for its stream, as MIOpen fills the workspace on another:
            when: miopenGetVersion() < (3, 5)
            by: after_the_stream
