summary: The ops of a fusion plan, and their arguments.

classes:
  FusionOpDescriptor:
    summary: One operation of a plan. The plan owns it, and lives as long as it does.
    create: none
    destroy: none
    facts:
      kind: self.operation[:2]
      input: described(self.operation[4])
      parameter: described(self.operation[5])
    notes:
      operation: ()  # an `Operation` of fusion_rules.py

  OperatorArgs:
    summary: The buffers and constants of a plan's ops. It keeps the buffers alive.
    facts:
      written: written_arguments(self.operations)
    notes:
      operations: ()
      exp_avg_factor: 0
    methods:
      miopenSetOpArgsConvForward:
        summary: Give a convolution its filters.
        name: set_conv_forward
        let: {expected: convOp.parameter}
        parameters:
          <<: &unscaled {alpha: {only: 1}, beta: {only: 0}}
          convOp: &named_op {name: op}
          w: {descriptor: TensorDescriptor, like: expected, has: {contiguous: any}, keep: true}
        require:
          op must be a convolution: convOp.kind == ('convolution', miopenProblemDirectionForward)
        remember: {operations: "with_operation(self.operations, convOp.operation)"}
      miopenSetOpArgsBiasForward:
        summary: Give a bias op its values.
        name: set_bias_forward
        let: {expected: biasOp.parameter}
        parameters:
          <<: *unscaled
          biasOp: *named_op
          bias: &parameter {descriptor: TensorDescriptor, like: expected, keep: true}
        require:
          op must be a bias: biasOp.kind == ('bias', miopenProblemDirectionForward)
        remember: {operations: "with_operation(self.operations, biasOp.operation)"}
      miopenSetOpArgsActivForward:
        summary: Give an activation the constants that an `ActivationDescriptor` would hold.
        name: set_activ_forward
        parameters: {<<: *unscaled, activFwdOp: *named_op}
        require:
          op must be a forward activation: activFwdOp.kind == ('activation', miopenProblemDirectionForward)
        remember: {operations: "with_operation(self.operations, activFwdOp.operation)"}
      miopenSetOpArgsActivBackward:
        summary: Give the gradient of an activation its constants, and the forward output `y`.
        name: set_activ_backward
        let: {expected: activBwdOp.input}
        parameters:
          <<: *unscaled
          activBwdOp: *named_op
          y: {<<: *parameter, keep: "'forward y'"}
          reserved: {value: null}
        require:
          op must be a backward activation: activBwdOp.kind == ('activation', miopenProblemDirectionBackward)
        remember: {operations: "with_operation(self.operations, activBwdOp.operation)"}
      miopenSetOpArgsBatchNormInference:
        summary: Give a batch norm its parameters and statistics.
        name: set_batch_norm_inference
        let: {expected: bnOp.parameter}
        parameters:
          <<: &batch_norm
            <<: *unscaled
            bnOp: *named_op
            bnScale: {<<: *parameter, name: scale}
            bnBias: {<<: *parameter, name: bias, keep: "'batch norm bias'"}
          estimatedMean: {<<: *parameter, name: mean}
          estimatedVariance: {<<: *parameter, name: variance}
          epsilon: &epsilon {default: 1.0e-5, min: 0}
        require:
          op must be a batch norm inference: bnOp.kind == ('batch norm', miopenProblemDirectionInference)
        remember: &with_batch_norm {operations: "with_operation(self.operations, bnOp.operation)"}
      miopenSetOpArgsBatchNormForward:
        summary: Give a batch norm its parameters, and the statistics that it saves and updates.
        name: set_batch_norm_forward
        let: {expected: bnOp.parameter}
        parameters:
          <<: *batch_norm
          savedMean: *parameter
          savedInvVariance: *parameter
          runningMean: *parameter
          runningVariance: *parameter
          expAvgFactor: {default: 0.1, min: 0, max: 1}
          epsilon: *epsilon
        require:
          op must be a forward batch norm: bnOp.kind == ('batch norm', miopenProblemDirectionForward)
        remember: {<<: *with_batch_norm, exp_avg_factor: expAvgFactor}
      miopenSetOpArgsBatchNormBackward:
        summary: Give the gradient of a batch norm what the forward pass read and saved.
        name: set_batch_norm_backward
        let: {expected: bnOp.parameter, x_like: bnOp.input}
        parameters:
          <<: *batch_norm
          x: {<<: *parameter, like: x_like, keep: "'forward x'"}
          resultBnScaleDiff: {<<: *parameter, name: dscale}
          resultBnBiasDiff: {<<: *parameter, name: dbias}
          savedMean: *parameter
          savedInvVariance: *parameter
        require:
          op must be a backward batch norm: bnOp.kind == ('batch norm', miopenProblemDirectionBackward)
        remember: *with_batch_norm
