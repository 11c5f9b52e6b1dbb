format: 2
summary: hipBLASLt's handle, version and statuses.

library:
  name: hipblaslt
  title: hipBLASLt
  summary: Checked bindings for hipBLASLt, AMD's library for matrix multiplication.
  prefixes: [hipblasLt, hipblas, hip]
  platform: rocm
  threads: separate_objects
  twin:
    spec: cublaslt
    words:
      {cublas: hipblas, cuBLAS: hipBLAS, CUBLAS: HIPBLAS, CUDA_: HIP_, cudaStream_t: hipStream_t,
       cudaDataType_t: hipDataType, computeDesc: matmulDesc}
  header:
    include: hipblaslt/hipblaslt.h
    language: c++
    defines: [__HIP_PLATFORM_AMD__]
    # Attributes hold it, but no signature mentions it.
    also: [hipblasOperation_t]
    stand_ins:
      memory: ""
      regex: ""
      vector: ""
      # C++ number types, which no function takes.
      hipblaslt-types.h: ""
      # The build writes these three. Without the last, no opt-in feature is declared.
      hipblaslt/hipblaslt-export.h: "#define HIPBLASLT_EXPORT"
      hipblaslt/hipblaslt-version.h: ""
      hipblaslt/hipblaslt-opt-in-features.h: ""
      hip/hip_bfloat16.h: ""
      hip/hip_complex.h: ""
      hip/hip_runtime.h: ""
      hip/hip_version.h: ""
      hip/hip_runtime_api.h: |
        #include <stddef.h>
        #include <stdint.h>
        #include <hip/library_types.h>
        typedef struct ihipStream_t* hipStream_t;
        struct hip_bfloat16;
  load:
    sonames: [libhipblaslt.so.1, libhipblaslt.so]
    wheel_folders: [_rocm_sdk_libraries*/lib, torch/lib]
    root_variables: [ROCM_PATH]
    roots: [/opt/rocm]
  version:
    function: hipblasLtGetVersion
    handle: Handle
    divisors: [100000, 100]
    header: hipblaslt/hipblaslt-version.h
    macros: [HIPBLASLT_VERSION_MAJOR, HIPBLASLT_VERSION_MINOR, HIPBLASLT_VERSION_PATCH]
    build_file: CMakeLists.txt
    stated_after: set(HIPBLASLT_PROJECT_VERSION
    baseline: 7.2.4
    noted:
      "7.0":
        reports: [1.0.0]
        like: 7.1.1
        lacks: ["*_EPILOGUE_CLAMP_*", "*_EPILOGUE_ACT_ARG?_EXT", "*_EPILOGUE_RELU_AUX*"]
        source: &changelog projects/hipblaslt/CHANGELOG.md in ROCm/rocm-libraries at 00db57c.
      7.2.0: {reports: [1.2.0, 1.2.1], like: 7.2.4, source: *changelog}
      "10.1":
        reports: [1.5.0]
        lacks: [HIPBLASLT_EPILOGUE_SIGMOID_BIAS_EXT]
        numbers: {HIPBLASLT_EPILOGUE_SIGMOID_EXT: 1024}
        source: hipblaslt.h in ROCm/rocm-libraries at 007504c.
  upstream:
    repositories: [https://github.com/ROCm/rocm-libraries.git]
    includes_from: [https://github.com/ROCm/rocm-systems.git]
    tag_prefix: [rocm-, therock-]
  status: {type: hipblasStatus_t, success: [HIPBLAS_STATUS_SUCCESS]}
  conventions: {<twin: "*", names: {pref: preference}}

enums:
  <twin: [Status, DataType, ComputeType, Operation, PointerMode]
  DataType:
    dtypes:
      <twin: ["HIP_R_*F", "HIP_R_?F_*", HIP_R_8I, HIP_R_32I]
      HIP_R_8F_E4M3_FNUZ: float8_e4m3fnuz
      HIP_R_8F_E5M2_FNUZ: float8_e5m2fnuz
  Operation: {summary: "How a matrix is read: as it is (N), or transposed (T)."}

classes:
  <twin: Handle
  # With no device, the library ends the process. Its Stream-K kernels deadlock if two streams
  # share a handle's flags.
  Handle: {context: {needs_device: true, one_stream: true}}

functions:
  hipblasLtGetVersion:
    summary: "The loaded version, as major * 100000 + minor * 100 + patch."
    out: [version]
  hipblasLtGetGitRevision:
    summary: The commit that the library was built from; empty if its build did not say.
    # C is not told the size. A commit's name has at most 64 characters.
    parameters: {rev: {out: true, length: 1024, holds: str}}

raw_only:
  hipblasLtGetArchName: >-
    The caller must free its text, and with no device it reports success and gives garbage.
