summary: The two graphs for which MIOpen has an attention engine.

formulas:
  # Each row is an operation, its inputs and its output. A number is a virtual tensor.
  forward_attention_graph:
    takes: {}
    value: >-
      (('matmul', 'q', 'k', 1),
      ('identity', 1, 2),
      ('mul', 2, 'descale_q', 3),
      ('mul', 3, 'descale_k', 4),
      ('max', 4, 'm'),
      ('sub', 4, 'm', 6),
      ('exp', 6, 7),
      ('sum', 7, 8),
      ('reciprocal', 8, 'z'),
      ('mul', 7, 'z', 10),
      ('max', 10, 'amax_s'),
      ('rng', 'seed', 'offset', 12),
      ('mul', 10, 12, 13),
      ('mul', 13, 'rate', 14),
      ('mul', 14, 'scale_s', 15),
      ('matmul', 15, 'v', 16),
      ('mul', 16, 'descale_s', 17),
      ('mul', 17, 'descale_v', 18),
      ('max', 18, 'amax_o'),
      ('mul', 18, 'scale_o', 'o'))
  backward_attention_graph:
    takes: {}
    value: >-
      (('transpose', 'k', 1),
      ('matmul', 'q', 1, 2),
      ('identity', 2, 3),
      ('mul', 3, 'descale_q', 4),
      ('mul', 4, 'descale_k', 5),
      ('sub', 5, 'm', 6),
      ('exp', 6, 7),
      ('mul', 7, 'z', 8),
      ('rng', 'seed', 'offset', 9),
      ('mul', 8, 9, 10),
      ('mul', 10, 'rate', 11),
      ('mul', 11, 'scale_s', 12),
      ('transpose', 12, 13),
      ('matmul', 13, 'do', 14),
      ('mul', 14, 'descale_s', 15),
      ('mul', 15, 'descale_do', 16),
      ('max', 16, 'amax_dv'),
      ('mul', 16, 'scale_dv', 'dv'),
      ('transpose', 'v', 19),
      ('matmul', 'do', 19, 20),
      ('mul', 20, 'descale_do', 21),
      ('mul', 21, 'descale_v', 22),
      ('mul', 22, 9, 23),
      ('mul', 23, 'rate', 24),
      ('mul', 'do', 'descale_do', 25),
      ('mul', 'o', 'descale_o', 26),
      ('mul', 25, 26, 27),
      ('mul', 27, 'rate', 28),
      ('sum', 28, 29),
      ('sub', 24, 29, 30),
      ('identity', 30, 31),
      ('mul', 31, 11, 32),
      ('max', 32, 'amax_ds'),
      ('mul', 32, 'scale_ds', 34),
      ('matmul', 34, 'k', 35),
      ('mul', 35, 'descale_ds', 36),
      ('mul', 36, 'descale_k', 37),
      ('max', 37, 'amax_dq'),
      ('mul', 37, 'scale_dq', 'dq'),
      ('transpose', 34, 40),
      ('matmul', 40, 'q', 41),
      ('mul', 41, 'descale_ds', 42),
      ('mul', 42, 'descale_q', 43),
      ('max', 43, 'amax_dk'),
      ('mul', 43, 'scale_dk', 'dk'))

  resembles_attention:
    summary: Whether MIOpen might take these outlines for attention.
    takes: {operations: any}
    value: >-
      len(operations) in (len(forward_attention_graph()), len(backward_attention_graph()))
      and any(action in ('rng', 'other rng') for action, tensors, numbers in operations)
  attention_tensor_fits:
    takes: {name: any, shape: any, strides: any, data_type: any, q_shape: any}
    let:
      is_data: name in ('q', 'k', 'v', 'o', 'do', 'dq', 'dk', 'dv')
    require:
      An attention tensor must have the shape of its role, and be contiguous: >-
        shape == (q_shape if is_data else (*q_shape[:3], 1) if name in ('m', 'z') else (1, 1, 1, 1))
        and steps(shape, strides) == steps(shape, packed(shape))
      An attention tensor must have the type of its role: >-
        data_type not in (miopenHalf, miopenBFloat16) if is_data
        else data_type == (miopenInt64 if name in ('seed', 'offset') else miopenFloat)
    value: true
  runs_as_attention:
    summary: >-
      The shape and scale of these outlines' attention. The engines find each tensor by its place in
      the graph, and take every size from k.
    takes: {outlined: any}
    let:
      is_forward: len(outlined) == len(forward_attention_graph())
      pattern: forward_attention_graph() if is_forward else backward_attention_graph()
      names: tuple(name for row in pattern for name in row[1:])
      operands: tuple(each for action, tensors, numbers in outlined for each in tensors)
      ids: tuple(each[0] for each in operands)
      q_shape: dict(zip(names, operands))['q'][2]
      length: q_shape[2]
      scales: tuple(numbers[0] for action, tensors, numbers in outlined if action == 'identity')
      expected: tuple(row for row, each in zip(pattern, outlined) if row[0] != each[0])[:1]
      id_of: dict(zip(names, ids))
      name_of: dict(zip(ids, names))
      misplaced: >-
        tuple(name for name, each in zip(names, ids) if id_of[name] != each or name_of[each] != name)
      mistaken: >-
        tuple(name for name, each in zip(names, operands) if each[1] != (name in range(len(pattern))))
      unfit: >-
        tuple(name for name, (unique_id, virtual, shape, strides, data_type) in zip(names, operands)
        if not (virtual or attention_tensor_fits(name, shape, strides, data_type, q_shape)))
      scaled: >-
        tuple(row for row, (action, tensors, numbers) in zip(pattern, outlined)
        if len(numbers) == 2 and numbers != (scales[0] if action == 'identity' else 1, 1))
      probability: max(numbers[0] for action, tensors, numbers in outlined if action == 'rng')
    require:
      An attention graph must have the documented operations, in order: not expected
      An attention graph must have the documented operands, each with an id of its own: not misplaced
      Exactly the numbered tensors of an attention graph must be virtual: not mistaken
      Attention's tensors must fit their roles: not unfit
      Attention has one scale, the alpha1 of IDENTITY, and every other alpha must be 1: not scaled
      # The kernel for longer ones reads a bias, which a graph cannot give it.
      Forward attention in a graph takes at most 256 steps: not is_forward or length <= 256
      With dropout MIOpen's dq and dk are wrong, so the backward graph's probability must be 0: >-
        is_forward or probability == 0
    value: (q_shape, scales[0])
  attention_scales_after:
    summary: >-
      A handle caches attention by shape, with the scale that it first ran. Gives the handle's
      `attention_scales` once this has run.
    takes: {earlier: any, shape: any, scale: any}
    require:
      This handle has run attention of this shape with another scale, so use a new handle: >-
        shape not in earlier or earlier[shape] == scale
    value: "{**earlier, shape: scale}"
