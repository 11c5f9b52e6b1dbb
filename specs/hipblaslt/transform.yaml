<twin: "*"
summary: Scaled sums of matrices, which also convert their order.

functions:
  hipblasLtMatrixTransform:
    require:
      <twin: ["A transform takes *", "* aligned to their elements"]
      a, as transpose_a reads it, must have the shape, type, batch count and batch offset of c: >-
        input_fits(A, transformDesc.a_step, C)
      b, as transpose_b reads it, must have the shape, type, batch count and batch offset of c: >-
        B is None or input_fits(B, transformDesc.b_step, C)
      a, b and c must each span at most 2 ** 32 elements: >-
        max(A.nbytes, C.nbytes, 0 if B is None else B.nbytes) <= C.item_size * 0x100000000
      To be c itself, a must have its layout and not be transposed: >-
        not A.is_at(C) or 0 in C.shape or (transformDesc.a_step, A.settings) == (1, C.settings)
      To be c itself, b must have its layout and not be transposed: >-
        B is None or not B.is_at(C) or 0 in C.shape
        or (transformDesc.b_step, B.settings) == (1, C.settings)
