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
        summary: Choose the function and its constants. TANH is `beta * tanh(alpha * x)`.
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
