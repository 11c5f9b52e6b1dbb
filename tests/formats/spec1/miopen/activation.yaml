summary: Activation functions.

enums:
  ActivationMode: {prefix: miopenActivation}

classes:
  ActivationDescriptor:
    summary: A function that is applied to each element.
    facts:
      settings: miopenGetActivationDescriptor(self)
    methods:
      miopenSetActivationDescriptor:
        summary: "Choose the function, and its constants: TANH is `beta * tanh(alpha * x)`."
        effect: set
        parameters: &constants
          activAlpha: {name: alpha}
          activBeta: {name: beta}
          activGamma: {name: gamma}
      miopenGetActivationDescriptor:
        summary: What `set` was given.
        result: ActivationSettings
        out: [mode, activAlpha, activBeta, activGamma]
        parameters: *constants
      # MIOpen caches a launch under its sizes, joined with no separator: it would take (1, 444)
      # for an earlier (11, 4). Seen as one row, no two sizes are confused.
      miopenActivationForward:
        summary: Apply the function to `x`.
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          x: &dense {has: {contiguous: any, dense: true}, passed_as: &row "TensorDescriptor(x.dtype, (1, x.size))"}
          y: &like_x {like: x, has: {contiguous: any}, passed_as: *row, in_place: [x]}
      miopenActivationBackward:
        summary: Compute `dx`, from the input and the output of `forward`.
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          x: *dense
          y: {<<: *like_x, in_place: []}
          dy: {<<: *like_x, in_place: []}
          dx: {<<: *like_x, in_place: [dy, x, y]}
        require:
          MIOpen's gradient of POWER ignores dy: self.settings.mode != miopenActivationPOWER
