summary: Dropout.

enums:
  RNGType: {prefix: MIOPEN_RNG_}

classes:
  DropoutDescriptor:
    summary: Dropout, with the device memory that holds the states of its random generators.
    facts:
      written: "('states',)"
    notes:
      states: 0
      # Whether this is the one that MIOpen makes for an RNN that was given none.
      internal: false
    methods:
      miopenSetDropoutDescriptor: &set
        summary: Drop the share `dropout` of all elements, and seed the generators in `states`.
        effect: set
        parameters: &settings
          dropout: {min: 0, max: 1}
          states: &states
            bytes: miopenDropoutGetStatesSize(handle)
            size: stateSizeInBytes
            alignment: 4
            keep: true
          # MIOpen stores this, and ignores it. The states always advance.
          state_evo: {default: false}
          use_mask: {default: false}
          rng_mode: {default: MIOPEN_RNG_PSEUDO_XORWOW}
        require:
          An RNN's built-in dropout cannot be set; give the RNN one with set_v2: not self.internal
        remember: {states: states.address}
      miopenRestoreDropoutDescriptor:
        <<: *set
        summary: Like `set`, with states that an earlier `set` has filled.
        parameters:
          <<: *settings
          states: {<<: *states, access: read}
      miopenGetDropoutDescriptor:
        summary: What `set` was given. `states` is an address, or 0 if other code set it.
        result: DropoutSettings
        out: [dropout, seed, use_mask, state_evo, rng_mode]
        parameters:
          # MIOpen gives the address of its own pointer to them.
          states: {out: true, holds: address, instead: self.states}
      miopenDropoutGetStatesSize:
        summary: The bytes of the generators' states.
      miopenDropoutGetReserveSpaceSize:
        summary: The bytes of the mask, which has one for each element.
      miopenDropoutForward:
        summary: Zero elements at random and scale the rest. `reserve_space` holds the mask.
        let:
          source: x
          settings: miopenGetDropoutDescriptor(self, handle)
          draws: settings.dropout > 0 and not settings.use_mask
        parameters:
          # MIOpen takes no other noise shape.
          noise_shape: {value: source}
          y: {like: x, in_place: [x]}
          reserveSpace: &mask
            bytes: miopenDropoutGetReserveSpaceSize(source)
            size: reserveSpaceSizeInBytes
            default: null
            optional: not settings.use_mask
        require:
          <<: &operands
            The elements must be float32 or float16: source.dtype in ('float32', 'float16')
            The rank must be at most 5: source.rank <= 5
            There must be under 2^31 elements: source.size <= 0x7FFFFFFF
          To draw a mask, rocbind must have set the states: self.states != 0 or not draws
        corrections:
          The states advance before each call, so that it draws a new mask:
            when: draws
            by: with_new_states
      miopenDropoutBackward:
        summary: Apply to `dy` the mask that `forward` has left in `reserve_space`.
        let: {source: dy}
        parameters:
          noise_shape: {value: source}
          dx: {like: dy, in_place: [dy]}
          reserveSpace:
            <<: *mask
            access: read
            optional: miopenGetDropoutDescriptor(self, handle).dropout == 0
        require: *operands
