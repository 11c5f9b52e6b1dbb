summary: Steps of the Adam optimizer.

functions:
  miopenFusedAdam:
    summary: Take one step of Adam or, with `adamw`, of AdamW.
    let: &scaling
      scaled: gradScale is not null or foundInf is not null
      counted: stateStep is not null
    parameters:
      <<: &in_place
        <<: &settings
          state_step: {default: 0, max: 0x7FFFFFFF}
          lr: {default: 0.001, min: 0}
          beta1: {default: 0.9, min: 0}
          beta2: {default: 0.999, min: 0}
          weight_decay: {default: 0, min: 0}
          eps: {default: 1.0e-8, min: 0}
          gradScale: &counter {default: null, has: {dtype: "'int32'", size: 1}}
          foundInf: {default: null, has: {dtype: "'int8'", size: 1}}
        grad: {has: {shape: param.shape}}
        expAvg: &state {like: param}
        expAvgSq: *state
        stateStep: {<<: *counter, name: step_counter}
      amsgrad: &off {default: false}
      maximize: *off
      adamw: *off
      maxExpAvgSq: {like: param, default: null}
    require:
      <<: &steppable
        The type must be float32, float16 or float64: >-
          param.dtype in ('float32', 'float16', 'float64')
        grad must have the parameter's type or, if it is scaled, float16 or float32: >-
          grad.dtype == param.dtype or scaled and grad.dtype in ('float16', 'float32')
        beta1 and beta2 must be below 1: beta1 < 1 and beta2 < 1
        Give either state_step, which counts from 1, or a step counter: counted != (state_step > 0)
      max_exp_avg_sq goes with amsgrad: amsgrad == (maxExpAvgSq is not null)
  miopenTransformersAdamW:
    summary: Take one step of the AdamW that adds `eps` before it corrects the bias.
    name: transformers_adamw
    let: *scaling
    parameters: {<<: *in_place, correct_bias: {default: true}}
    require:
      <<: *steppable
      MIOpen would apply lr to weight_decay twice, unlike in transformers_adamw_with_output: >-
        weight_decay == 0

  miopenFusedAdamWithOutput:
    summary: Like `fused_adam`, into other arrays. It can also give a float16 copy.
    let: &inputs
      <<: *scaling
      param: paramIn
      grad: gradIn
      counted: stateStepIn is not null
    parameters:
      <<: &with_output
        <<: *settings
        paramIn: {access: read}
        paramOut: {like: paramIn, in_place: [paramIn]}
        paramOutFloat16: {default: null, has: {dtype: "'float16'", shape: paramIn.shape}}
        gradIn: {has: {shape: paramIn.shape}}
        expAvgIn: &read {like: paramIn, access: read}
        expAvgOut: {like: paramIn, in_place: [expAvgIn]}
        expAvgSqIn: *read
        expAvgSqOut: {like: paramIn, in_place: [expAvgSqIn]}
        stateStepIn: {<<: *counter, name: step_counter_in, access: read}
        stateStepOut: {<<: *counter, name: step_counter_out, in_place: [stateStepIn]}
      amsgrad: *off
      maximize: *off
      adamw: *off
      maxExpAvgSqIn: {<<: *read, default: null}
      maxExpAvgSqOut: {like: paramIn, default: null, in_place: [maxExpAvgSqIn]}
    require:
      <<: &outputs
        <<: *steppable
        Give both step counters, or neither: counted == (stateStepOut is not null)
        MIOpen writes the float16 copy only with grad_scale, found_inf or a step counter: >-
          paramOutFloat16 is null or scaled or counted
      Both max_exp_avg_sq arrays go with amsgrad: >-
        amsgrad == (maxExpAvgSqIn is not null) == (maxExpAvgSqOut is not null)
  miopenTransformersAdamWWithOutput:
    summary: Like `transformers_adamw`, into other arrays. A `step_size` from 0 up replaces its own.
    name: transformers_adamw_with_output
    let: *inputs
    parameters: {<<: *with_output, step_size: {default: -1}, correct_bias: {default: true}}
    require: *outputs
