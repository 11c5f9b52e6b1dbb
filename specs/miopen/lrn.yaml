summary: Local response normalization.

enums:
  LRNMode: {prefix: miopenLRN}

classes:
  LRNDescriptor:
    summary: "Local response normalization: `x / (k + alpha * mean(x * x)) ** beta`."
    facts:
      settings: miopenGetLRNDescriptor(self)
    methods:
      miopenSetLRNDescriptor:
        summary: Normalize over `n` channels, or over `n` by `n` pixels of one channel.
        effect: set
        parameters: {lrnN: {min: 1, max: 0x7FFFFFFF}}
      miopenGetLRNDescriptor:
        summary: What `set` was given.
        result: LRNSettings
        out: [mode, lrnN, lrnAlpha, lrnBeta, lrnK]
      miopenLRNGetWorkSpaceSize:
        summary: The bytes of the workspace that `forward` fills for `backward`.
        parameters: {yDesc: {has: {rank: 4}}}
      miopenLRNForward:
        summary: >-
          Normalize `x` into `y`. With `do_backward`, also fill the workspace.
          A window's sum is a running one in float32, so it keeps the rounding of earlier squares.
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          x: {has: {rank: 4}}
          y: {like: x}
          do_backward: {default: false}
          workSpace: {bytes: miopenLRNGetWorkSpaceSize(y), default: null, optional: not do_backward}
        require:
          A tensor must have under 2^31 elements: x.size < 0x80000000
          The workspace is filled only with do_backward: do_backward or not workSpace.holds(1)
        corrections:
          16-bit types are computed in float32, as their squares overflow:
            when: x.dtype in ('float16', 'bfloat16')
            by: widened_lrn
      miopenLRNBackward:
        summary: Compute `dx`, from the workspace that `forward` has filled.
        parameters:
          alpha: {only: 1}
          beta: {only: 0}
          y: {has: {rank: 4}}
          dy: {like: y}
          x: {like: y}
          dx: {like: y}
          workSpace: {bytes: miopenLRNGetWorkSpaceSize(y)}
        require:
          A tensor must have under 2^31 elements: y.size < 0x80000000
          # The kernel loads n channels, however few there are, and discards the excess. For
          # short windows the compiler unrolls that loop and drops those loads.
          A window of over 15 channels must not be wider than the tensor: >-
            self.settings.mode != miopenLRNCrossChannel or self.settings.n <= max(y.shape[1], 15)
        corrections:
          16-bit types are computed in float32, from x alone:
            when: x.dtype in ('float16', 'bfloat16')
            by: widened_lrn_gradient
