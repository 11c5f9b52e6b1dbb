summary: "Find 2.0: running, saving and loading solutions."

classes:
  Solution:
    summary: A solver for one problem, from `Problem.find_solutions` or from `load`.
    create: none
    facts:
      steps: self.known_steps or saved_steps(from_messagepack(miopenSaveSolution(self)))
      operands: problem_operands(self.steps)
      workspace_size: miopenGetSolutionWorkspaceSize(self)
      # The direction of its batch norm, if it has one.
      batch_norm: dict(step[:2] for step in (('batch norm', null), *self.steps))['batch norm']
      # MIOpen's other attention solvers ignore a mask.
      masks: >-
        self.steps[0][:2] == ('attention', miopenProblemDirectionForward)
        and self.operands.layouts[miopenTensorMhaQ][0] == 'float16'
    notes:
      known_steps: ()
    methods:
      miopenRunSolution:
        summary: Run it on a buffer for each tensor of its problem, laid out as described there.
        let:
          scales: >-
            attention_scales_after(handle.attention_scales, self.operands.layouts[miopenTensorMhaQ][1], self.steps[0][2])
            if self.steps[0][0] == 'attention' else handle.attention_scales
        parameters:
          handle: {remember: {attention_scales: scales}}
          tensors:
            length: nInputs
            entries:
              key: id
              descriptor: descriptor
              buffer: buffer
              layouts: expected_of(self.operands, tensors)
              written: self.operands.written
              in_place: >-
                ((miopenTensorSoftmaxY, miopenTensorSoftmaxX), (miopenTensorSoftmaxDX, miopenTensorSoftmaxDY),
                (miopenTensorSoftmaxDX, miopenTensorSoftmaxY))
              numbers:
                miopenTensorMhaMask: MhaMask
                miopenScalarBatchnormExpAvgFactor: float64
                miopenScalarBatchnormEpsilon: float64
          workspace: {size: workspaceSize, bytes: self.workspace_size}
        require:
          tensors must have BATCHNORM_EPSILON for a forward or inference batch norm, and only then: >-
            (miopenScalarBatchnormEpsilon in tensors)
            == (self.batch_norm in (miopenProblemDirectionForward, miopenProblemDirectionInference))
          tensors must have BATCHNORM_EXP_AVG_FACTOR for a forward batch norm, and only then: >-
            (miopenScalarBatchnormExpAvgFactor in tensors) == (self.batch_norm == miopenProblemDirectionForward)
          BATCHNORM_EPSILON must be at least 0: >-
            miopenScalarBatchnormEpsilon not in tensors or tensors[miopenScalarBatchnormEpsilon] >= 0
          BATCHNORM_EXP_AVG_FACTOR must be from 0 to 1: >-
            miopenScalarBatchnormExpAvgFactor not in tensors or 0 <= tensors[miopenScalarBatchnormExpAvgFactor] <= 1
          tensors may have a mask only for forward attention in float16: >-
            miopenTensorMhaMask not in tensors or tensors[miopenTensorMhaMask] == miopenMhaMaskNone or self.masks
        corrections:
          Attention's factors are 1 if they are left out, its dropout is 0, and outputs go to scratch:
            when: any(key not in tensors for key in self.operands.defaults)
            by: with_default_tensors
            unsafe_if: true
          The gradient of attention waits for its stream, and raises after a bias or with dropout:
            when: self.steps[0][:2] == ('attention', miopenProblemDirectionBackward)
            by: checked_solution_gradient
          A softmax in 16 bits, or a FAST one, is made by the plain call:
            when: >-
              self.steps[0][0] == 'softmax' and (self.steps[0][2][2] == MIOPEN_SOFTMAX_FAST
              or self.operands.layouts[miopenTensorSoftmaxY][0] != 'float32')
            by: as_plain_softmax
          A batch norm in training gets the input less an estimate of its mean:
            when: trains(self.steps)
            by: centred_fused_solution
      miopenSaveSolution:
        summary: The bytes from which `load` makes the same solution, with a checksum.
        parameters: {data: {out: true, length: miopenGetSolutionSize(self), instead: with_checksum(data)}}
      miopenLoadSolution:
        summary: Make a solution from what `save` gave. The data can hold code, so it must be trusted.
        effect: create
        parameters: {data: {length: size}}
        let:
          saved: intact_solution(data)
        remember: {known_steps: saved_steps(saved)}
        ensure:
          the solution's solver is not in this release of MIOpen: miopenGetSolutionSolverId(self) != 0
      miopenGetSolutionSize:
        summary: The bytes that `save` gives.
        parameters: {size: {out: true, instead: with_checksum_size(size)}}
      miopenGetSolutionWorkspaceSize: {summary: The bytes of scratch that `run` needs., out: [workspaceSize]}
      miopenGetSolutionTime:
        summary: The milliseconds that it took in the search. For softmax and attention it is only a rank.
        out: [time]
      miopenGetSolutionSolverId:
        summary: The number of its solver. That of a convolution is a `solution_id` of immediate mode.
        out: [solverId]

functions:
  miopenGetSolverIdConvAlgorithm: {summary: The algorithm of a convolution solver., out: [result]}
