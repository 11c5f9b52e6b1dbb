summary: Activation functions.

enums:
  ActivationMode: {prefix: miopenActivation}

classes:
  ActivationDescriptor:
    summary: A function that is applied to each element.
    facts:
      settings: miopenGetActivationDescriptor(self)
      is_linear: >-  # piece by piece
        self.settings.mode in (miopenActivationPASTHRU, miopenActivationRELU, miopenActivationABS,
        miopenActivationCLIPPEDRELU, miopenActivationLEAKYRELU)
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
        summary: Apply the function to `x`. RELU makes NaN of minus infinity, and CLIPPEDRELU 0 of NaN.
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          x: &dense {has: {contiguous: any, dense: true}, instead: &row "TensorDescriptor(x.dtype, (1, x.size))"}
          y: &like_x {like: x, has: {contiguous: any}, instead: *row, in_place: [x]}
        reasons: &clamp
          miopenStatusUnknownError: MIOpen has no kernel for CLAMP, but within batch norm
        corrections:
          rocbind's kernel serves POWER below 1, where MIOpen takes a base under 1e-6 for 0:
            when: >-
              self.settings.mode == miopenActivationPOWER and self.settings.gamma < 1
              and x.dtype in ('float32', 'float16', 'bfloat16')
            by: own_power
          bfloat16 is computed in float32, and so is float16 where a step could overflow or cancel:
            when: &is_narrow x.dtype == 'bfloat16' or x.dtype == 'float16' and not self.is_linear
            by: widened_activation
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
          MIOpen's gradient of TANH takes a beta under 1e-6 for 0: >-
            self.settings.mode != miopenActivationTANH or not 0 < abs(self.settings.beta) <= 1.0e-6
        reasons: *clamp
        corrections:
          bfloat16 is computed in float32, and so is float16 where a step could overflow or cancel:
            when: *is_narrow
            by: widened_activation_gradient
