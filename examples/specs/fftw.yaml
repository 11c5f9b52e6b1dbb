# FFTW: a plan keeps the arrays that it was made for, and works on them in place.
format: 2
library:
  name: fftw
  title: FFTW
  prefixes: [fftw]
  header: {include: fftw3.h}
  load: {sonames: [libfftw3.so.3]}
  conventions:
    parameters:
      # Planning by measurement overwrites the input, and so do some transforms.
      - {named: [in], means: {name: source, access: write, keep: true, length: n}}
      - {named: [out], means: {name: target, access: write, keep: true}}
      - {named: [flags], means: {value: FFTW_ESTIMATE}}

classes:
  Plan:
    summary: A transform from `source` to `target`, as they are when `execute` is called.
    type: fftw_plan
    create: fftw_plan_dft_1d
    destroy: fftw_destroy_plan
    methods:
      fftw_plan_dft_1d:
        parameters:
          out: {length: n, in_place: [in]}
          sign: {default: FFTW_FORWARD}
        require: &not_empty
          source must not be empty: n > 0
      fftw_plan_dft_r2c_1d:
        summary: Of real numbers, whose transform has only its first half.
        name: of_real
        effect: create
        parameters:
          out: {length: n // 2 + 1}
        require: *not_empty
      fftw_execute:
