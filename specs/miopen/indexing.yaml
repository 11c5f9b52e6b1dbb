summary: Concatenation, and the gradient of indexing.

functions:
  miopenCatForward:
    summary: Concatenate arrays along an axis.
    reasons:
      miopenStatusNotImplemented: >-
        MIOpen declines a result of under a million elements, and more than 8 inputs
    parameters:
      xs: {descriptor: xDescs, length: xCount}
      dim: {min: 0, max: y.rank - 1}
    require:
      Each of xs must be contiguous, with the type of y and its other sizes: >-
        all(x.contiguous and x.dtype == y.dtype and x.rank == y.rank
        and x.shape[:dim] == y.shape[:dim] and x.shape[dim + 1:] == y.shape[dim + 1:] for x in xs)
      The sizes along the axis must add up to that of y: >-
        sum(x.shape[dim] for x in xs) == y.shape[dim]
      MIOpen copies pairs of bytes, so no piece may have an odd number: >-
        all(size_in_bytes(prod(x.shape[dim:]), y.dtype) % 2 == 0 for x in xs)

  miopenGetGetitemWorkspaceSize:
    summary: The bytes of scratch that `getitem_backward` allocates.
    parameters: {indexDescs: {name: indices, length: indexCount}}
    require:
      # MIOpen looks for a second descriptor in the memory behind the first.
      There must be one array of indices: len(indexDescs) == 1
  miopenGetitemBackward:
    summary: "Add to `dx` the gradient of `y = x[..., indices[0], ...]`, along the axis `dims[0]`."
    let:
      axis: dims[0]
      cuts: tuple(slices[at:at + 4] for at in range(0, len(slices), 4))
      sliced_shape: >-
        tuple(
        min((size, *(ceil_div(min(cut[2], size), cut[3]) for cut in cuts if cut[0] == position)))
        for position, size in zip(range(dx.rank), dx.shape))
    parameters:
      # For an index that is out of range, the kernel goes on with what the scratch held.
      workspace: {zeros: miopenGetGetitemWorkspaceSize(...), scratch: false}
      dy:
        has:
          contiguous: any
          dtype: dx.dtype
          shape: (*sliced_shape[:axis], indexs[0].size, *sliced_shape[axis + 1:])
      indexs: {name: indices, descriptor: indexDescs, length: indexCount}
      dx: {has: {contiguous: any}}
      error: {has: {dtype: "'int32'", size: 1}}
      dims: {length: dimCount, min: 0, max: dx.rank - 1}
      sliceCount: {value: len(slices) // 4}
      slices: {length: 4 * sliceCount, default: (), min: 0}
      # The kernel would also move `dy` by it, past its end.
      offset: {default: 0, max: 0}
    require:
      The type must be float32, float16 or bfloat16: dx.dtype in ('float32', 'float16', 'bfloat16')
      The rank must be at most 5: dx.rank <= 5
      There must be one array of indices, and one axis: len(indexs) == len(dims) == 1
      # MIOpen reuses a launch for more indices than it covers, or for another type of them.
      The indices must be a vector of at most 256 int32: >-
        indexs[0].dtype == 'int32' and indexs[0].rank == 1 and indexs[0].size <= 256
      Each slice is four numbers, its own axis, a start of 0, an end and a step: >-
        len(slices) % 4 == 0 and all(
        cut[0] != axis and cut[0] < dx.rank and cut[1] == 0 and cut[2] > 0 and cut[3] > 0
        and sum(other[0] == cut[0] for other in cuts) == 1 for cut in cuts)
    corrections:
      It waits for its stream, and raises if an index is out of range. `error` is set to 0:
        by: with_indices_checked
      16-bit types are summed in float32:
        when: dx.dtype != 'float32'
        by: widened_getitem_gradient
