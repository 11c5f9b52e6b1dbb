# Answers to the questions in a draft of rocblas.h. Add the rules to its `conventions.parameters`,
# and the other two parts to the spec. A later rule overrides an earlier one.
rules:
  - {named: [m, n, k, kl, ku, batch_count, "ld*", "stride*"], means: {min: 0}}
  - {named: [c, s], means: {scalar: true}}
  - {named: [result, results], means: {out: true, single: true}}
  - {named: [result, results], beside: [batch_count], means: {length: batch_count}}

  # Vectors
  - {named: [x, y], beside: ["inc{}"], means: {items: "1 + (n - 1) * abs({1})"}}
  - {named: [x], beside: [m], means: {items: 1 + (m - 1) * abs(incx)}}
  - named: [x]
    beside: [side]
    means: {items: 1 + ((m if side == rocblas_side_left else n) - 1) * abs(incx)}
  - named: [x]
    beside: ["trans*", m]
    means: {items: "1 + ((n if {1} == rocblas_operation_none else m) - 1) * abs(incx)"}
  - named: [y]
    beside: ["trans*", m]
    means: {items: "1 + ((m if {1} == rocblas_operation_none else n) - 1) * abs(incy)"}

  # Matrices: packed, or so many columns of the leading dimension
  - {named: [A, AP], means: {items: n * (n + 1) // 2}}
  - {named: [A, B, C, invA], beside: ["ld{}"], means: {items: "{1} * n"}}
  - {named: [A], beside: [side, uplo], means: {items: lda * (m if side == rocblas_side_left else n)}}
  - named: [A, B]
    beside: ["trans*", "ld{}", k, ldc]
    means: {items: "{2} * (k if {1} == rocblas_operation_none else n)"}
  - named: [A, B]
    beside: ["trans{}", "ld{}", transB, m]
    means: {items: "{2} * (n if {1} == rocblas_operation_none else m)"}
  - named: [A]
    beside: [transB, m, k]
    means: {items: lda * (k if transA == rocblas_operation_none else m)}
  - named: [B]
    beside: [transB, k]
    means: {items: ldb * (n if transB == rocblas_operation_none else k)}

  # Strided batches
  - {beside: ["stride{}|stride_{}", batch_count], means: {beyond: "(batch_count - 1) * {1}"}}
  - {named: [AP], beside: [stride_A, batch_count], means: {beyond: (batch_count - 1) * stride_A}}

functions:
  "rocblas_[sd]dot*|rocblas_*asum*|rocblas_*nrm2*|rocblas_i?am[ai][nx]*": {}
  "rocblas_?axpy*|rocblas_?copy*|rocblas_?swap*|rocblas_*scal*|rocblas_*rot*": {}
  "rocblas_?ge*|rocblas_?gb*|rocblas_?dgmm*|rocblas_?t[bpr]*": {}
  "rocblas_[cz]h[bep]*|rocblas_[sdcz]s[bpy]*": {}

raw_only:
  "*[!d]_batched*": It takes arrays of pointers.
  "*_ex|*_ex_64": Its element types are arguments.
  "*rotg*|*rotm*": It changes its scalars in place.
