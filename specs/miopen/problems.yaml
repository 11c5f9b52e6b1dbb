summary: "Find 2.0: problems, and the search for their solutions."

enums:
  ProblemDirection: {prefix: miopenProblemDirection}
  FindResultsOrder: {prefix: miopenFindResultsOrder}
  MhaMask: {prefix: miopenMhaMask}
  TensorArgumentId:
    summary: The role of a tensor or a scalar in a problem. MHA_BIAS is subtracted from the scores.
    prefix: [miopenTensor, miopenScalar]
    omit: [miopenTensorArgumentIdInvalid, miopenTensorArgumentIsScalar]

classes:
  SoftmaxDescriptor:
    summary: "The operator of a softmax problem: `y = alpha * softmax(x) + beta * y`."
    destroy: none
    methods:
      miopenSetSoftmaxDescriptor:
        summary: Choose the algorithm and the axes.
        effect: set
        parameters: {alpha: {default: 1}, beta: {default: 0}}
      miopenGetSoftmaxDescriptor:
        summary: What `set` was given.
        result: SoftmaxSettings
        out: [alpha, beta, algorithm, mode]

  MhaDescriptor:
    summary: The operator of a multi-head attention problem.
    destroy: none
    methods:
      miopenSetMhaDescriptor: {summary: Choose the factor of `Q @ K.T`., effect: set}
      miopenGetMhaDescriptor: {summary: The factor of `Q @ K.T`., out: [scale]}

  FindOptions:
    summary: How `Problem.find_solutions` searches.
    facts:
      written: ('buffer', *dict(self.tensors))
    notes:
      tensors: ()
    methods:
      miopenSetFindOptionTuning:
        summary: Tune each solver's kernels too, which can take minutes.
        name: set_tuning
        parameters: {value: {name: enabled, holds: bool}}
      miopenSetFindOptionResultsOrder:
        summary: Say by what the solutions are sorted.
        name: set_results_order
        parameters: {value: {name: order}}
      miopenSetFindOptionWorkspaceLimit:
        summary: Limit the bytes of workspace that the search allocates.
        name: set_workspace_limit
        parameters: {value: {name: limit}}
      miopenSetFindOptionPreallocatedWorkspace:
        summary: Give the search its workspace. This overrides the limit.
        name: set_preallocated_workspace
        parameters: {buffer: {size: size, bytes: 0, keep: true}}
      miopenSetFindOptionPreallocatedTensor:
        summary: Give the search a tensor to work on, which it may overwrite.
        name: set_preallocated_tensor
        parameters:
          buffer: {descriptor: TensorDescriptor, has: {contiguous: any}, keep: id}
        require:
          The id must be that of a tensor: is_tensor(id)
          MIOpen ignores a second buffer for one id: id not in dict(self.tensors)
        let:
          layout: lies(buffer)
        remember: {tensors: "(*self.tensors, (id, layout))"}
      miopenSetFindOptionAttachBinaries:
        summary: Have saved solutions hold their compiled kernels.
        name: set_attach_binaries
        parameters: {attach: {holds: bool}}

  Problem:
    summary: An operation and its tensors. It copies every descriptor that it is given.
    create: none
    notes:
      steps: ()
    methods:
      miopenCreateConvProblem:
        summary: Create a convolution problem.
        name: create_conv
        effect: create
        parameters: {operatorDesc: {name: convolution}}
        require:
          A convolution has no INFERENCE direction: direction != miopenProblemDirectionInference
        remember: {steps: "new_problem('convolution', direction, operatorDesc.geometry)"}
      miopenCreateSoftmaxProblem:
        summary: Create a softmax problem.
        name: create_softmax
        effect: create
        parameters: {operatorDesc: {name: softmax}}
        require: &forward_or_backward
          The direction must be FORWARD or BACKWARD: >-
            direction in (miopenProblemDirectionForward, miopenProblemDirectionBackward)
        remember: {steps: "new_problem('softmax', direction, tuple(miopenGetSoftmaxDescriptor(operatorDesc)))"}
      miopenCreateMhaProblem:
        summary: >-
          Create a problem of `O = softmax(scale * Q @ K.T - BIAS) @ V`: the bias is subtracted.
          Forward it needs Q, K, V and O; backward also M, Z_INV, DO, DQ, DK and DV.
        name: create_mha
        effect: create
        parameters: {operatorDesc: {name: mha}}
        require: *forward_or_backward
        remember: {steps: "new_problem('attention', direction, miopenGetMhaDescriptor(operatorDesc))"}
      miopenCreateActivationProblem:
        summary: Create an activation problem, which MIOpen solves only when it is fused.
        name: create_activation
        effect: create
        parameters: {operatorDesc: {name: activation}}
        require: *forward_or_backward
        remember: {steps: "new_problem('activation', direction, operatorDesc.settings.mode)"}
      miopenCreateBiasProblem:
        summary: Create a bias problem, which MIOpen solves only when it is fused.
        name: create_bias
        effect: create
        require: *forward_or_backward
        remember: {steps: "new_problem('bias', direction, null)"}
      miopenCreateBatchnormProblem:
        summary: Create a batch norm problem, which MIOpen solves only when it is fused.
        name: create_batchnorm
        effect: create
        require:
          A batch norm has no BACKWARD_WEIGHTS direction: direction != miopenProblemDirectionBackwardWeights
          MIOpen's fused training always updates the running statistics: >-
            runningMeanVariance or direction != miopenProblemDirectionForward
        remember: {steps: "new_problem('batch norm', direction, mode)"}
      miopenSetProblemTensorDescriptor:
        summary: Describe one of the tensors.
        let:
          step: self.steps[0]
          earlier: dict(step[3])
          follows: is_channels_last(step)
          layout: lies(descriptor)
        parameters:
          descriptor: {instead: "as_laid(descriptor, follows or not descriptor.contiguous)"}
        require:
          The problem must have been created by rocbind, and not be fused yet: len(self.steps) == 1
          The id must be that of a tensor: is_tensor(id)
          MIOpen ignores a second descriptor for one id: id not in earlier
          A convolution's first tensor must be channels-last if any is: >-
            descriptor.contiguous or follows or not earlier or step[0] != 'convolution'
        remember: {steps: "with_tensor(step, id, layout)"}
      miopenFuseProblems:
        summary: Append a copy of another problem, whose input is this one's output.
        name: fuse
        parameters: {problem2: {name: other}}
        require:
          Both problems must have been created by rocbind: self.steps and problem2.steps
          Softmax and attention cannot be fused: >-
            all(step[0] not in ('softmax', 'attention') for step in self.steps + problem2.steps)
          A convolution needs all its tensors before it is fused: >-
            all(problem_operands((step,)) for step in self.steps + problem2.steps
            if step[0] == 'convolution')
        remember: {steps: self.steps + problem2.steps}
      miopenFindSolutions:
        summary: Compile and time solutions, the best first. There may be none.
        launches: true
        out: [numSolutions]
        let:
          layouts: completed(self)
        parameters:
          options: {default: null}
          maxSolutions: {default: 8, min: 1, max: 1024}
          solutions:
            out: true
            length: numSolutions
            capacity: maxSolutions
            ownership: owned
            remember: {known_steps: self.steps}
        require:
          The preallocated tensors must suit the problem: options is null or suit_problem(options.tensors, layouts)
