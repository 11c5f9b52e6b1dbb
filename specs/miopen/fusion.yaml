summary: Fusion plans, which run several operations in one kernel.

enums:
  FusionDirection:
    prefix: miopen
    names: {miopenVerticalFusion: VERTICAL, miopenHorizontalFusion: HORIZONTAL}

classes:
  FusionPlanDescriptor:
    summary: A chain of operations on one input. Add its ops, compile it, then execute it.
    create: miopenCreateFusionPlan
    destroy: miopenDestroyFusionPlan
    facts:
      x: described(self.input)
      y: described(self.output)
    notes:
      input: null
      output: null
      operations: ()
      compiled: false
    methods:
      miopenCreateFusionPlan:
        parameters:
          fuseDirection: {name: direction}
          inputDesc: {name: x, instead: "as_laid(inputDesc, not inputDesc.contiguous)"}
        require:
          MIOpen fuses vertically whatever it is asked: fuseDirection == miopenVerticalFusion
        remember: {input: lies(inputDesc), output: lies(inputDesc)}
      miopenCreateOpConvForward:
        summary: Append a convolution with filters like `w`.
        let:
          output: fused_output(convDesc.geometry, self.output, lies(wDesc))
          operation: next_operation(self, 'convolution', miopenProblemDirectionForward, convDesc.geometry, lies(wDesc))
        parameters:
          convOp: &op {out: true, ownership: child, remember: {operation: operation}}
          convDesc: {name: convolution}
          wDesc: {instead: "as_laid(wDesc, not self.x.contiguous)"}
        require: &can_change
          The plan must have been created by rocbind: self.input is not null
          # It would go on running its first kernel.
          A plan cannot change once it is compiled: not self.compiled
        remember:
          <<: &appended {operations: "(*self.operations, operation)"}
          output: output
      miopenCreateOpBiasForward:
        summary: Append the addition of a bias like `b`, of the shape (1, channels, 1, ...).
        let:
          expected: described(bias_of(self.output))
          operation: next_operation(self, 'bias', miopenProblemDirectionForward, null, lies(expected))
        parameters: {biasOp: *op, bDesc: {like: expected}}
        require: *can_change
        remember: *appended
      miopenCreateOpActivationForward:
        summary: Append an activation.
        let:
          operation: next_operation(self, 'activation', miopenProblemDirectionForward, mode, null)
        parameters: {activFwdOp: *op}
        require: *can_change
        remember: *appended
      miopenCreateOpActivationBackward:
        summary: Append the gradient of an activation. It follows that of its batch norm.
        let:
          operation: next_operation(self, 'activation', miopenProblemDirectionBackward, mode, null)
        parameters: {activBwdOp: *op}
        require: *can_change
        remember: *appended
      miopenCreateOpBatchNormInference:
        summary: Append a batch norm by given statistics, which are all like `scale`.
        let:
          expected: described(statistics(self.output, bn_mode))
          operation: next_operation(self, 'batch norm', miopenProblemDirectionInference, bn_mode, lies(expected))
        parameters:
          bnOp: *op
          bn_mode: &mode {name: mode}
          bnScaleBiasMeanVarDesc: {name: scale, like: expected}
        require: *can_change
        remember: *appended
      miopenCreateOpBatchNormForward:
        summary: Append a batch norm by the statistics of its input.
        let:
          operation: >-
            next_operation(self, 'batch norm', miopenProblemDirectionForward, bn_mode, statistics(self.output, bn_mode))
        parameters: {bnFwdOp: *op, bn_mode: *mode, runningMeanVariance: {default: true}}
        require:
          <<: *can_change
          MIOpen's fused training always updates the running statistics: runningMeanVariance
        remember: *appended
      miopenCreateOpBatchNormBackward:
        summary: Append the gradient of a batch norm. The plan then maps `dy` to `dx`.
        let:
          operation: >-
            next_operation(self, 'batch norm', miopenProblemDirectionBackward, bn_mode, statistics(self.output, bn_mode))
        parameters: {bnBwdOp: *op, bn_mode: *mode}
        require: *can_change
        remember: *appended
      miopenFusionPlanGetOp:
        summary: The op at this position.
        name: get_op
        parameters: {op_idx: {name: index, min: 0}, op: {out: true, ownership: child}}
      miopenFusionPlanConvolutionGetAlgo:
        summary: The algorithms that a fused convolution may have, whatever this plan holds.
        name: convolution_get_algo
        parameters:
          requestAlgoCount: {default: 8, min: 1, max: 1024}
          returnedAlgos: {out: true, length: returnedAlgoCount, capacity: requestAlgoCount}
      miopenFusionPlanConvolutionSetAlgo:
        summary: Ask for one algorithm. MIOpen may take another that it has already compiled.
        name: convolution_set_algo
        require: *can_change
      miopenFusionPlanGetWorkSpaceSize:
        summary: The bytes of scratch that `execute_v2` takes. MIOpen ignores `algo`.
        name: get_workspace_size
        parameters: {algo: {default: miopenConvolutionFwdAlgoDirect}}
      miopenCompileFusionPlan:
        summary: Find and compile a kernel. The status is UNSUPPORTED_OP if MIOpen has none.
        name: compile
        # By default MIOpen consults its installed find database. On a device that has none, that
        # reads a convolution out of any plan, and crashes. The variable is read once.
        environment: {MIOPEN_FIND_MODE_FUSION: NORMAL}
        launches: true
        require:
          The plan must have been created by rocbind: self.input is not null
          The ops must be ones that MIOpen fuses: fuses(self.operations, self.input, self.output)
        remember: {compiled: true}
        reasons:
          miopenStatusUnsupportedOp: MIOpen has no fused kernel for these ops, types and sizes on this GPU
      miopenExecuteFusionPlan: &execute
        summary: Run the plan from `x` into `y`.
        name: execute
        let:
          x_like: self.x
          y_like: self.y
          missing: tuple(each[0] for each in self.operations if each not in args.operations)
        parameters: &operands
          input:
            name: x
            like: x_like
            has: {contiguous: any}
            instead: as_laid(input, not x_like.contiguous)
          output:
            name: y
            like: y_like
            has: {contiguous: any}
            instead: as_laid(output, not x_like.contiguous)
        require:
          The plan must be compiled first: self.compiled
          # MIOpen reads each op's arguments, whether they were set or not.
          args must hold the arguments of every op of this plan: not missing
        corrections:
          A batch norm in training gets the input less an estimate of its mean:
            when: trains(self.operations)
            by: centred_fusion_plan
      miopenExecuteFusionPlan_v2:
        <<: *execute
        summary: Like `execute`, for plans whose kernel may need scratch.
        name: execute_v2
        parameters:
          <<: *operands
          workspace:
            size: workspaceSize
            bytes: miopenFusionPlanGetWorkSpaceSize(handle, self, miopenConvolutionFwdAlgoDirect)
