summary: The backend graph API.

enums:
  BackendDescriptorType:
    prefix: MIOPEN_BACKEND_
  BackendAttributeName: {prefix: MIOPEN_ATTR_}
  BackendAttributeType: {prefix: MIOPEN_TYPE_}
  BackendHeurMode: {prefix: MIOPEN_HEUR_MODE_, omit: [MIOPEN_HEUR_MODES_COUNT]}
  PointwiseMode: {prefix: MIOPEN_POINTWISE_}
  RngDistribution: {prefix: MIOPEN_RNG_DISTRIBUTION_}

raw_only:
  miopenBackendInitialize: >-
    It builds a descriptor in the caller's memory, of a size that no call tells, and destroying
    that descriptor aborts.

formulas:
  fits_graph:
    summary: Refuse a variant pack that the graph's kernels would read or write past.
    takes: {graph: BackendDescriptor, variant_pack: BackendDescriptor}
    require:
      variant_pack must have a buffer for each tensor that is not virtual: >-
        all(each.tensor_is_virtual or each.tensor_unique_id in variant_pack.variant_pack_unique_ids
        for each in graph.tensors)
      Each buffer of variant_pack must have its tensor's type, and enough bytes: >-
        all(buffer.holds(tensor.nbytes, dtype(tensor.tensor_data_type))
        for tensor in graph.tensors
        for unique_id, buffer
        in zip(variant_pack.variant_pack_unique_ids, variant_pack.variant_pack_data_pointers)
        if unique_id == tensor.tensor_unique_id)
    value: >-
      all(runs_as_fused(each, graph) for each in graph.operationgraph_ops
      if each.variant == MIOPEN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
  runs_as_fused:
    summary: Refuse what the one engine for convolutions would ignore or misread.
    takes: {operation: BackendDescriptor, graph: BackendDescriptor}
    let:
      settings: operation.operation_convolution_forward_conv_desc
      x: operation.operation_convolution_forward_x.tensor_dimensions
      w: operation.operation_convolution_forward_w.tensor_dimensions
      y: operation.operation_convolution_forward_y.tensor_dimensions
      sizes: >-
        tuple((size + 2 * padding - dilation * (window - 1) - 1) // stride + 1
        for size, window, padding, dilation, stride in zip(x[2:], w[2:],
        settings.convolution_pre_paddings, settings.convolution_dilations,
        settings.convolution_filter_strides))
      steps: >-
        tuple(each for each in graph.operationgraph_ops
        if each.variant == MIOPEN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
      additions: tuple(each for each in steps if len(each.inputs) == 2)
      addends: >-
        tuple(tensor for each in additions for tensor in each.inputs if not tensor.tensor_is_virtual)
      passed: tuple(each.outputs[0].tensor_unique_id for each in graph.operationgraph_ops[:-1])
      relu: steps[-1]
      output: relu.outputs[0]
    require:
      The convolution's mode must be CONVOLUTION, and its beta 0: >-
        settings.convolution_conv_mode == miopenConvolution
        and operation.operation_convolution_forward_beta == 0
      The convolution's y must have the shape that pre_paddings on both sides give: >-
        len(x) == len(w) == settings.convolution_spatial_dims + 2 and y == (x[0], w[0], *sizes)
      A tensor must be virtual exactly when it passes between two operations: >-
        all(each.tensor_is_virtual == (each.tensor_unique_id in passed) for each in graph.tensors)
      The two addends must be a bias of (1, K, 1, ...), and a tensor laid out like the output: >-
        sorted(each.tensor_dimensions for each in addends)
        == sorted(((1, w[0]) + (1,) * len(sizes), y))
        and any(each.tensor_strides == output.tensor_strides for each in addends)
      Only the convolution and the full-size addend can have an alpha other than 1: >-
        all(alpha == 1 or (tensor.tensor_dimensions == y and not tensor.tensor_is_virtual)
        for each in steps for tensor, alpha
        in zip(each.inputs, (each.operation_pointwise_alpha1, each.operation_pointwise_alpha2)))
      The ReLU cannot be clipped or leaky: >-
        relu.operation_pointwise_pw_descriptor.pointwise_relu_lower_clip == 0
        and relu.operation_pointwise_pw_descriptor.pointwise_relu_lower_clip_slope == 0
        and relu.operation_pointwise_pw_descriptor.pointwise_relu_upper_clip > 3.4e38

  # An operation in the words of attention_graphs.yaml. Null is one that attention cannot have.
  pointwise_action:
    takes: {operation: BackendDescriptor}
    let:
      mode: operation.operation_pointwise_pw_descriptor.pointwise_mode
      actions: >-
        {MIOPEN_POINTWISE_IDENTITY: 'identity', MIOPEN_POINTWISE_MUL: 'mul',
        MIOPEN_POINTWISE_SUB: 'sub', MIOPEN_POINTWISE_EXP: 'exp',
        MIOPEN_POINTWISE_RECIPROCAL: 'reciprocal'}
    value: "({mode: null} | actions)[mode]"
  reduction_action:
    takes: {operation: BackendDescriptor}
    let:
      operator: operation.operation_reduction_desc.reduction_operator
      x: operation.operation_reduction_xdesc.tensor_dimensions
      y: operation.operation_reduction_ydesc.tensor_dimensions
    value: >-
      'max' if operator == MIOPEN_REDUCE_TENSOR_MAX
      else 'sum' if operator == MIOPEN_REDUCE_TENSOR_ADD and y == (*x[:-1], 1) else null
  matmul_action:
    takes: {operation: BackendDescriptor}
    value: >-
      'matmul' if operation.operation_matmul_gemm_m_override_desc is None
      and operation.operation_matmul_gemm_n_override_desc is None
      and operation.operation_matmul_gemm_k_override_desc is None else null
  reshape_action:
    takes: {operation: BackendDescriptor}
    let:
      x: operation.operation_reshape_xdesc.tensor_dimensions
      y: operation.operation_reshape_ydesc.tensor_dimensions
    value: "'transpose' if y == x[:-2] + x[:-3:-1] else null"
  rng_action:
    takes: {operation: BackendDescriptor}
    value: >-
      'rng' if operation.operation_rng_desc.rng_distribution == MIOPEN_RNG_DISTRIBUTION_BERNOULLI
      else 'other rng'
  outline:
    summary: "An operation as plain values: its action, its tensors, and its alphas or probability."
    takes: {operation: BackendDescriptor}
    let:
      variant: operation.variant
      action: >-
        pointwise_action(operation) if variant == MIOPEN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR
        else reduction_action(operation) if variant == MIOPEN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR
        else matmul_action(operation) if variant == MIOPEN_BACKEND_OPERATION_MATMUL_DESCRIPTOR
        else reshape_action(operation) if variant == MIOPEN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR
        else rng_action(operation) if variant == MIOPEN_BACKEND_OPERATION_RNG_DESCRIPTOR
        else null
      tensors: >-
        tuple((each.tensor_unique_id, each.tensor_is_virtual, each.tensor_dimensions,
        each.tensor_strides, each.tensor_data_type) for each in operation.operands)
      numbers: >-
        (operation.operation_pointwise_alpha1, operation.operation_pointwise_alpha2)
        if variant == MIOPEN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR
        else (operation.operation_rng_desc.rng_bernoulli_dist_probability,) if action == 'rng'
        else ()
    value: (action, tensors, numbers)
  outlines:
    takes: {operations: any}
    value: tuple(outline(each) for each in operations)

classes:
  BackendDescriptor:
    summary: A tensor, operation, graph, engine, plan or other part of a graph, by its type.
    create: miopenBackendCreateDescriptor
    destroy: miopenBackendDestroyDescriptor
    notes:
      variant: null
      sealed: true
      in_graph: false
      # Of an engine configuration that heuristics gave, whose engine 6.4.3 cannot read.
      found_for: null
    facts:
      written: ('variant_pack_data_pointers', 'variant_pack_workspace')
      nbytes: >-
        size_in_bytes(span(self.tensor_dimensions, self.tensor_strides), dtype(self.tensor_data_type))
      graph: >-
        self.enginecfg_engine.engine_operation_graph if self.found_for is None else self.found_for
      tensors: >-
        tuple(tensor for each in self.operationgraph_ops
        for side in (each.inputs, each.outputs) for tensor in side)
      # The tensors of an operation: its inputs, then its one output.
      operands: >-
        (self.operation_convolution_forward_x, self.operation_convolution_forward_w,
        self.operation_convolution_forward_y)
        if self.variant == MIOPEN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR
        else (self.operation_convolution_bwd_data_dy, self.operation_convolution_bwd_data_w,
        self.operation_convolution_bwd_data_dx)
        if self.variant == MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR
        else (self.operation_convolution_bwd_filter_x, self.operation_convolution_bwd_filter_dy,
        self.operation_convolution_bwd_filter_dw)
        if self.variant == MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR
        else (self.operation_matmul_adesc, self.operation_matmul_bdesc, self.operation_matmul_cdesc)
        if self.variant == MIOPEN_BACKEND_OPERATION_MATMUL_DESCRIPTOR
        else (self.operation_reduction_xdesc, self.operation_reduction_ydesc)
        if self.variant == MIOPEN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR
        else (self.operation_reshape_xdesc, self.operation_reshape_ydesc)
        if self.variant == MIOPEN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR
        else (self.operation_rng_seed, self.operation_rng_offset_desc, self.operation_rng_ydesc)
        if self.variant == MIOPEN_BACKEND_OPERATION_RNG_DESCRIPTOR
        else tuple(each for each in (
        self.operation_pointwise_xdesc, self.operation_pointwise_bdesc,
        self.operation_pointwise_tdesc, self.operation_pointwise_ydesc,
        self.operation_pointwise_dydesc, self.operation_pointwise_dxdesc) if each is not None)
      inputs: self.operands[:-1]
      outputs: self.operands[-1:]
      # Of a graph: the shape and scale of its attention, or null.
      attention: >-
        runs_as_attention(outlines(self.operationgraph_ops))
        if resembles_attention(outlines(self.operationgraph_ops)) else null
    methods:
      miopenBackendCreateDescriptor:
        summary: Create one of a type. Set that type's attributes, then `finalize` it.
        parameters: {descriptorType: {name: descriptor_type}}
        remember: {variant: descriptorType, sealed: false}
      miopenBackendFinalize:
        summary: Check the attributes and fix them. From now on they can be read, but not set.
        effect: change
        require:
          It has already been finalized: not self.sealed
        remember: {sealed: true}
      miopenBackendExecute:
        summary: Run this execution plan on the buffers of a variant pack.
        launches: true
        parameters:
          handle:
            remember: {attention_scales: scales}
        let:
          graph: self.execution_plan_engine_config.graph
          scales: >-
            handle.attention_scales if graph.attention is None
            else attention_scales_after(handle.attention_scales, *graph.attention)
        require:
          Only an execution plan can be executed: >-
            self.variant == MIOPEN_BACKEND_EXECUTION_PLAN_DESCRIPTOR
          variant_pack must be of type VARIANT_PACK_DESCRIPTOR: >-
            variantPack.variant == MIOPEN_BACKEND_VARIANT_PACK_DESCRIPTOR
          variant_pack must have the workspace that the plan needs: >-
            not self.execution_plan_workspace_size
            or variantPack.variant_pack_workspace.holds(self.execution_plan_workspace_size)
          variant_pack must fit the plan's graph: fits_graph(graph, variantPack)
    attributes:
      - <<: &backend
          get: miopenBackendGetAttribute
          set: miopenBackendSetAttribute
          staged: true
          tags:
            bool: MIOPEN_TYPE_BOOLEAN
            int32_t: MIOPEN_TYPE_INT32
            int64_t: MIOPEN_TYPE_INT64
            float: MIOPEN_TYPE_FLOAT
            double: MIOPEN_TYPE_DOUBLE
            void*: MIOPEN_TYPE_VOID_PTR
            miopenHandle_t: MIOPEN_TYPE_HANDLE
            miopenBackendDescriptor_t: MIOPEN_TYPE_BACKEND_DESCRIPTOR
            miopenBackendHeurMode_t: MIOPEN_TYPE_HEUR_MODE
            miopenConvolutionMode_t: MIOPEN_TYPE_CONVOLUTION_MODE
            miopenDataType_t: MIOPEN_TYPE_DATA_TYPE
            miopenNanPropagation_t: MIOPEN_TYPE_NAN_PROPOGATION
            miopenPointwiseMode_t: MIOPEN_TYPE_POINTWISE_MODE
            miopenReduceTensorOp_t: MIOPEN_TYPE_REDUCTION_OPERATOR_TYPE
            miopenRngDistribution_t: MIOPEN_TYPE_RNG_DISTRIBUTION
        variant: MIOPEN_BACKEND_TENSOR_DESCRIPTOR
        members:
          MIOPEN_ATTR_TENSOR_UNIQUE_ID: &integer {type: int64_t}
          MIOPEN_ATTR_TENSOR_DATA_TYPE: &data_type {type: miopenDataType_t}
          MIOPEN_ATTR_TENSOR_DIMENSIONS: &sizes {type: int64_t, many: true, min: 1, max: 0x7FFFFFFF}
          MIOPEN_ATTR_TENSOR_STRIDES: {type: int64_t, many: true, min: 1}
          MIOPEN_ATTR_TENSOR_IS_VIRTUAL: {type: bool}

      - <<: *backend
        variant: MIOPEN_BACKEND_CONVOLUTION_DESCRIPTOR
        members:
          MIOPEN_ATTR_CONVOLUTION_COMP_TYPE: *data_type
          MIOPEN_ATTR_CONVOLUTION_CONV_MODE: {type: miopenConvolutionMode_t}
          MIOPEN_ATTR_CONVOLUTION_SPATIAL_DIMS: {type: int64_t, min: 1}
          MIOPEN_ATTR_CONVOLUTION_DILATIONS: *sizes
          MIOPEN_ATTR_CONVOLUTION_FILTER_STRIDES: *sizes
          MIOPEN_ATTR_CONVOLUTION_PRE_PADDINGS: &paddings {<<: *sizes, min: 0}
          MIOPEN_ATTR_CONVOLUTION_POST_PADDINGS: *paddings
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC: &convolution
            <<: &part {type: miopenBackendDescriptor_t}
            variants: [MIOPEN_BACKEND_CONVOLUTION_DESCRIPTOR]
          MIOPEN_ATTR_OPERATION_CONVOLUTION_FORWARD_X: &images
            <<: &tensor {<<: *part, variants: [MIOPEN_BACKEND_TENSOR_DESCRIPTOR]}
            require:
              A convolution's tensors have rank 3 or more: len(value.tensor_dimensions) >= 3
          MIOPEN_ATTR_OPERATION_CONVOLUTION_FORWARD_W: *images
          MIOPEN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y: *images
          MIOPEN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA: &double {type: double}
          MIOPEN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA: *double
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC: *convolution
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX: *tensor
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W: *tensor
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY: *tensor
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA: *double
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA: *double
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC: *convolution
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X: *tensor
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW: *tensor
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY: *tensor
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA: *double
          MIOPEN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA: *double

      - <<: *backend
        variant: MIOPEN_BACKEND_POINTWISE_DESCRIPTOR
        members:
          MIOPEN_ATTR_POINTWISE_MODE: {type: miopenPointwiseMode_t}
          MIOPEN_ATTR_POINTWISE_MATH_PREC: *data_type
          MIOPEN_ATTR_POINTWISE_NAN_PROPAGATION: {type: miopenNanPropagation_t}
          # These read back only as the type that they were set as, and their defaults are floats.
          MIOPEN_ATTR_POINTWISE_RELU_LOWER_CLIP: &float {type: float}
          MIOPEN_ATTR_POINTWISE_RELU_UPPER_CLIP: *float
          MIOPEN_ATTR_POINTWISE_RELU_LOWER_CLIP_SLOPE: *float
          MIOPEN_ATTR_POINTWISE_ELU_ALPHA: *float
          MIOPEN_ATTR_POINTWISE_SOFTPLUS_BETA: *float
          MIOPEN_ATTR_POINTWISE_SWISH_BETA: *float
          MIOPEN_ATTR_POINTWISE_AXIS: *integer
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR:
            <<: *part
            variants: [MIOPEN_BACKEND_POINTWISE_DESCRIPTOR]
          MIOPEN_ATTR_OPERATION_POINTWISE_XDESC: &optional_tensor {<<: *tensor, none: 0}
          MIOPEN_ATTR_OPERATION_POINTWISE_BDESC: *optional_tensor
          MIOPEN_ATTR_OPERATION_POINTWISE_TDESC: *optional_tensor
          MIOPEN_ATTR_OPERATION_POINTWISE_YDESC: *tensor
          MIOPEN_ATTR_OPERATION_POINTWISE_DXDESC: *optional_tensor
          MIOPEN_ATTR_OPERATION_POINTWISE_DYDESC: *optional_tensor
          MIOPEN_ATTR_OPERATION_POINTWISE_ALPHA1: *float
          MIOPEN_ATTR_OPERATION_POINTWISE_ALPHA2: *float

      - <<: *backend
        variant: MIOPEN_BACKEND_MATMUL_DESCRIPTOR
        members:
          MIOPEN_ATTR_MATMUL_COMP_TYPE: *data_type
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_MATMUL_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_MATMUL_DESC: {<<: *part, variants: [MIOPEN_BACKEND_MATMUL_DESCRIPTOR]}
          MIOPEN_ATTR_OPERATION_MATMUL_ADESC: &matrices
            <<: *tensor
            require:
              # MIOpen reads past the shape of a vector, or of the operand with the lower rank.
              A matmul's tensors have rank 4: len(value.tensor_dimensions) == 4
          MIOPEN_ATTR_OPERATION_MATMUL_BDESC: *matrices
          MIOPEN_ATTR_OPERATION_MATMUL_CDESC: *matrices
          MIOPEN_ATTR_OPERATION_MATMUL_IRREGULARLY_STRIDED_BATCH_COUNT: {type: int64_t, min: 1}
          MIOPEN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC: *optional_tensor
          MIOPEN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC: *optional_tensor
          MIOPEN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC: *optional_tensor

      - <<: *backend
        variant: MIOPEN_BACKEND_REDUCTION_DESCRIPTOR
        members:
          MIOPEN_ATTR_REDUCTION_OPERATOR: {type: miopenReduceTensorOp_t}
          MIOPEN_ATTR_REDUCTION_COMP_TYPE: *data_type
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_REDUCTION_DESC:
            <<: *part
            variants: [MIOPEN_BACKEND_REDUCTION_DESCRIPTOR]
          MIOPEN_ATTR_OPERATION_REDUCTION_XDESC: *tensor
          MIOPEN_ATTR_OPERATION_REDUCTION_YDESC: *tensor

      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_RESHAPE_XDESC: *tensor
          MIOPEN_ATTR_OPERATION_RESHAPE_YDESC: *tensor

      - <<: *backend
        variant: MIOPEN_BACKEND_RNG_DESCRIPTOR
        members:
          MIOPEN_ATTR_RNG_DISTRIBUTION: {type: miopenRngDistribution_t}
          MIOPEN_ATTR_RNG_NORMAL_DIST_MEAN: *double
          MIOPEN_ATTR_RNG_NORMAL_DIST_STANDARD_DEVIATION: {type: double, min: 0}
          MIOPEN_ATTR_RNG_UNIFORM_DIST_MINIMUM: *double
          MIOPEN_ATTR_RNG_UNIFORM_DIST_MAXIMUM: *double
          MIOPEN_ATTR_RNG_BERNOULLI_DIST_PROBABILITY: {type: double, min: 0, max: 1}
      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATION_RNG_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATION_RNG_DESC: {<<: *part, variants: [MIOPEN_BACKEND_RNG_DESCRIPTOR]}
          MIOPEN_ATTR_OPERATION_RNG_YDESC: *tensor
          # MIOpen also stores an integer here, but no engine takes one.
          MIOPEN_ATTR_OPERATION_RNG_SEED: *tensor
          MIOPEN_ATTR_OPERATION_RNG_OFFSET_DESC: *tensor

      - <<: *backend
        variant: MIOPEN_BACKEND_OPERATIONGRAPH_DESCRIPTOR
        members:
          MIOPEN_ATTR_OPERATIONGRAPH_HANDLE: &handle {type: miopenHandle_t}
          MIOPEN_ATTR_OPERATIONGRAPH_OPS:
            <<: *part
            many: true
            variants:
              - MIOPEN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_MATMUL_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR
              - MIOPEN_BACKEND_OPERATION_RNG_DESCRIPTOR
            require:
              # A graph stores its edges in the operations, and never removes them.
              An operation can be given to a graph only once: not any(each.in_graph for each in value)
              # On a cycle, MIOpen's search for paths runs until memory is full.
              Each operation must come after those whose outputs it reads: >-
                not any(tensor.tensor_unique_id == later.outputs[0].tensor_unique_id
                for index in range(len(value)) for tensor in value[index].inputs
                for later in value[index:])
              # Finalizing walks such a graph without checking what it finds.
              A graph that resembles attention must be attention: >-
                not resembles_attention(outlines(value)) or runs_as_attention(outlines(value))
            remember: {in_graph: true}
          MIOPEN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT: &count {type: int64_t, read_only: true}
      - <<: *backend
        variant: MIOPEN_BACKEND_ENGINE_DESCRIPTOR
        members:
          MIOPEN_ATTR_ENGINE_OPERATION_GRAPH: &graph
            <<: *part
            variants: [MIOPEN_BACKEND_OPERATIONGRAPH_DESCRIPTOR]
          MIOPEN_ATTR_ENGINE_GLOBAL_INDEX: {type: int64_t, min: 0}
          MIOPEN_ATTR_ENGINE_SM_COUNT_TARGET: &processors {type: int32_t, min: 1}
      - <<: *backend
        variant: MIOPEN_BACKEND_ENGINECFG_DESCRIPTOR
        members:
          MIOPEN_ATTR_ENGINECFG_ENGINE: {<<: *part, variants: [MIOPEN_BACKEND_ENGINE_DESCRIPTOR]}
      - <<: *backend
        variant: MIOPEN_BACKEND_ENGINEHEUR_DESCRIPTOR
        members:
          MIOPEN_ATTR_ENGINEHEUR_MODE: {type: miopenBackendHeurMode_t}
          MIOPEN_ATTR_ENGINEHEUR_OPERATION_GRAPH: *graph
          MIOPEN_ATTR_ENGINEHEUR_SM_COUNT_TARGET: *processors
          MIOPEN_ATTR_ENGINEHEUR_RESULTS:
            <<: *part
            summary: Engine configurations, which live inside this object and keep it alive.
            many: true
            read_only: true
            remember:
              variant: MIOPEN_BACKEND_ENGINECFG_DESCRIPTOR
              found_for: self.engineheur_operation_graph
      - <<: *backend
        variant: MIOPEN_BACKEND_EXECUTION_PLAN_DESCRIPTOR
        members:
          MIOPEN_ATTR_EXECUTION_PLAN_HANDLE: *handle
          MIOPEN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG:
            <<: *part
            variants: [MIOPEN_BACKEND_ENGINECFG_DESCRIPTOR]
          MIOPEN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE: *count
          MIOPEN_ATTR_EXECUTION_PLAN_RUN_ONLY_INTERMEDIATE_UIDS: &ids {type: int64_t, many: true}
      - <<: *backend
        variant: MIOPEN_BACKEND_VARIANT_PACK_DESCRIPTOR
        members:
          MIOPEN_ATTR_VARIANT_PACK_UNIQUE_IDS: *ids
          MIOPEN_ATTR_VARIANT_PACK_DATA_POINTERS:
            summary: One device array for each unique id.
            type: void*
            access: write
            many: true
          MIOPEN_ATTR_VARIANT_PACK_WORKSPACE:
            summary: Scratch for the plan. It must be set, if only to None.
            type: void*
            access: write
