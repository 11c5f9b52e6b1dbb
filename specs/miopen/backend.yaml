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
      operands: operands_of(self)
      inputs: self.operands[:-1]
      outputs: self.operands[-1:]
      attention: attention_of(self.operationgraph_ops)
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
        corrections:
          The gradient of attention waits for its stream, and raises after a bias or with dropout:
            when: is_attention_gradient(graph)
            by: checked_graph_gradient
    attributes:
      - <<: &backend
          get: miopenBackendGetAttribute
          set: miopenBackendSetAttribute
          staged: true
          counts: all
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
              Each operation must come after those whose outputs it reads: are_in_order(value)
              # Finalizing walks such a graph without checking what it finds.
              A graph that resembles attention must be attention: attention_of(value) or true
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
