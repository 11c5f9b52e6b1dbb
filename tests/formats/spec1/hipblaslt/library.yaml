format: 1
summary: hipBLASLt's handle, version and statuses.

library:
  name: hipblaslt
  title: hipBLASLt
  summary: Checked bindings for hipBLASLt, AMD's library for matrix multiplication.
  prefixes: [hipblasLt, hipblas, hip]
  platform: rocm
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
    sonames: [libhipblaslt.so.1]
    wheel_folders: [_rocm_sdk_libraries*/lib, torch/lib]
    root_variables: [ROCM_PATH]
    roots: [/opt/rocm]
  version:
    function: hipblasLtGetVersion
    handle: Handle
    divisors: [100000, 100]
    header: hipblaslt/hipblaslt-version.h
    macros: [HIPBLASLT_VERSION_MAJOR, HIPBLASLT_VERSION_MINOR, HIPBLASLT_VERSION_PATCH]
    baseline: 7.2.4
  status: {type: hipblasStatus_t, success: [HIPBLAS_STATUS_SUCCESS]}
  conventions:
    type: hipblasLt{}_t
    create: hipblasLt{}Create
    destroy: hipblasLt{}Destroy
    descriptor: "{}desc"
    words: {Adesc: ADesc, Bdesc: BDesc, Cdesc: CDesc, Ddesc: DDesc}
    names:
      lightHandle: handle
      type: data_type
      matmulDesc: desc
      transformDesc: desc
      pref: preference
    parameters:
      - typed: [hipStream_t]
        means: {stream: true, default: null}
      - named: [alpha]
        means: {default: 1}
      - named: [beta]
        means: {default: 0}

enums:
  Status: {type: hipblasStatus_t, prefix: HIPBLAS_STATUS_}
  DataType:
    summary: The type of a matrix's elements, or of a scalar.
    type: hipDataType
    prefix: HIP_
    dtypes:
      HIP_R_16F: float16
      HIP_R_16BF: bfloat16
      HIP_R_32F: float32
      HIP_R_64F: float64
      HIP_R_8F_E4M3: float8_e4m3fn
      HIP_R_8F_E5M2: float8_e5m2
      HIP_R_8F_E4M3_FNUZ: float8_e4m3fnuz
      HIP_R_8F_E5M2_FNUZ: float8_e5m2fnuz
      HIP_R_8F_UE8M0: float8_e8m0fnu
      HIP_R_6F_E2M3: float6_e2m3fn
      HIP_R_6F_E3M2: float6_e3m2fn
      HIP_R_4F_E2M1: float4_e2m1fn
      HIP_R_8I: int8
      HIP_R_32I: int32
  ComputeType:
    summary: The precision in which a matmul multiplies and accumulates.
    type: hipblasComputeType_t
    prefix: HIPBLAS_COMPUTE_
  Operation:
    summary: "How a matrix is read: as it is (N), or transposed (T)."
    type: hipblasOperation_t
    prefix: HIPBLAS_OP_
  PointerMode:
    summary: Whether alpha and beta are numbers, device scalars or device vectors.
    prefix: HIPBLASLT_POINTER_MODE_

classes:
  Handle:
    summary: hipBLASLt's context on the current device.
    create: hipblasLtCreate
    destroy: hipblasLtDestroy
    # With no device, the library ends the process.
    context: {needs_device: true}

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
