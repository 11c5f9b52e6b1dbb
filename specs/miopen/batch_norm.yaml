summary: Batch normalization.

enums:
  BatchNormMode: {prefix: miopenBN}
