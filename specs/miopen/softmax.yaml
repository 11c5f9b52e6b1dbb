summary: Softmax.

enums:
  SoftmaxAlgorithm: {prefix: MIOPEN_SOFTMAX_}
  SoftmaxMode: {prefix: MIOPEN_SOFTMAX_MODE_}
