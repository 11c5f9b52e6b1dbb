summary: The handle, through which work reaches a device.

enums:
  TuningPolicy: {prefix: miopenTuningPolicy}

classes:
  Handle:
    summary: MIOpen's context on the current device, with its compiled kernels.
    create: miopenCreateWithStream
    destroy: miopenDestroy
    context: {get_stream: miopenGetStream, set_stream: miopenSetStream, needs_device: true}
    notes:
      # By shape. MIOpen caches attention with the scale that it first ran.
      attention_scales: "{}"
      # Likewise batch norm, with the bounds of its activation.
      activation_bounds: "{}"
    methods:
      miopenCreateWithStream:
        parameters: {stream: {default: null, keep: true}}
      miopenCreate: {summary: Create a handle with no stream of its own., effect: create}
      miopenSetStream:
        summary: Queue this thread's later calls on a stream, and those of threads that set none.
        parameters: {streamID: {name: stream, keep: true}}
      miopenGetStream:
        summary: The address of the stream that was last set or launched on, by any thread.
        out: [streamID]
      miopenSetAllocator:
        summary: >-
          Have MIOpen get its own device memory from `allocator(size)`, which returns an address,
          and return it to `deallocator(address)`. None for both restores the defaults.
        parameters:
          allocator: {optional: true, omit: [0]}
          deallocator: {optional: true, omit: [0]}
          allocatorContext: {value: null}
        require:
          Give both allocator and deallocator, or neither: >-
            (allocator is null) == (deallocator is null)
      miopenEnableProfiling: {summary: "Time each kernel, which makes calls wait for it."}
      miopenGetKernelTime:
        summary: The milliseconds that the last call's kernels took, if profiling is on.
        out: [time]
      miopenSetTuningPolicy:
        summary: Say when kernels are tuned, and whether the results are stored.
        parameters: {newValue: {name: policy}}
      miopenGetTuningPolicy: {summary: The tuning policy., out: [value]}
