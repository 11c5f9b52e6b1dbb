format: 2
summary: MIOpen's version and statuses.

library:
  name: miopen
  title: MIOpen
  summary: Checked bindings for MIOpen, AMD's library of deep learning primitives.
  prefixes: [miopen]
  platform: rocm
  # A handle caches kernels and launches with no lock of its own.
  threads: separate_objects
  header:
    include: miopen/miopen.h
    language: c++
    beta: MIOPEN_BETA_API
    stand_ins:
      miopen/config.h: "#define MIOPEN_BACKEND_HIP 1"
      miopen/export.h: "#define MIOPEN_EXPORT"
      hip/hip_runtime_api.h: |
        #include <stdint.h>
        typedef struct ihipStream_t* hipStream_t;
  load:
    sonames: [libMIOpen.so.1, libMIOpen.so]
    wheel_folders: [_rocm_sdk_libraries*/lib, torch/lib]
    root_variables: [ROCM_PATH]
    roots: [/opt/rocm]
  version:
    function: miopenGetVersion
    header: miopen/version.h
    macros: [MIOPEN_VERSION_MAJOR, MIOPEN_VERSION_MINOR, MIOPEN_VERSION_PATCH]
    build_file: CMakeLists.txt
    stated_after: rocm_setup_version(VERSION
    baseline: 7.2.4
    noted:
      "7.0":
        reports: [3.5.0]
        like: 7.2.4
        # Nothing says whether it has the clamp. Its symbols say which functions it has.
        lacks: [miopenConvolutionFindModeTrustVerify*, miopenActivationCLAMP]
        source: projects/miopen/CHANGELOG.md in ROCm/rocm-libraries at 0086c53.
      "7.13":
        reports: [3.5.2, 3.6.0]
        # The bias gradient is still exported, but has no kernel.
        lacks: [miopenBackend*, miopenConvolutionBackwardBias]
        source: projects/miopen/CHANGELOG.md in ROCm/rocm-libraries at 0086c53.
  upstream:
    repositories:
      - https://github.com/ROCm/rocm-libraries.git
      - https://github.com/ROCm/MIOpen.git
    tag_prefix: [rocm-, therock-]
  # miopenStatusGpuOperationsSkipped is no success: the call has written no result.
  status:
    type: miopenStatus_t
    success: [miopenStatusSuccess]
    text: miopenGetErrorString
    reasons:
      miopenStatusNotImplemented: MIOpen has no kernel for these types, sizes or layouts
      miopenStatusUnknownError: MIOpen gives the cause on stderr; often it has no kernel for the type
  conventions:
    type: miopen{}_t
    create: miopenCreate{}
    destroy: miopenDestroy{}
    descriptor: "{}Desc"
    # Most kernels ignore strides, so a function must say where it takes others.
    operands: {contiguous: true}
    words: {WorkSpace: Workspace, workSpace: workspace, BFloat: Bfloat}
    parameters:
      - typed: [miopenAcceleratorQueue_t, miopenAcceleratorQueue_t*]
        means: {holds: stream}
      - named: ["*[sS]izeInBytes", workSpaceSize, numBytes, solutionCount, returnedAlgoCount]
        typed: [size_t*, int*]
        means: {out: true}
      - named: [workspace]
        means: {size: workspaceSizeInBytes, scratch: true}
      - named: [alpha, alpha1, alpha2]
        typed: [const void*, void*]
        means: {scalar: "'float32'", default: 1}
      - named: [beta]
        typed: [const void*, void*]
        means: {scalar: "'float32'", default: 0}

enums:
  Status: {prefix: miopenStatus}
  DataType:
    summary: The type of a tensor's elements.
    prefix: miopen
    dtypes:
      miopenHalf: float16
      miopenFloat: float32
      miopenDouble: float64
      miopenBFloat16: bfloat16
      miopenFloat8_fnuz: float8_e4m3fnuz
      miopenBFloat8_fnuz: float8_e5m2fnuz
      miopenInt8: int8
      miopenInt32: int32
      miopenInt64: int64
  NanPropagation: {prefix: MIOPEN_}

functions:
  miopenGetVersion:
    summary: The loaded library's own version, which is not that of its ROCm release.
    result: Version
    out: [major, minor, patch]
  miopenGetErrorString: {summary: Describe a status.}
