format: 2
summary: The calls of the HIP runtime that rocbind.device.rocm is built on.

library:
  name: hip
  title: HIP
  summary: The few HIP calls behind rocbind.device.rocm. They take addresses, and check no more.
  prefixes: [hip]
  header:
    include: hip/hip_runtime_api.h
    defines: [__HIP_PLATFORM_AMD__]
    only_named: true
    also: [hipStreamNonBlocking, hipEventDisableTiming]
    stand_ins: {hip/hip_version.h: ""}  # the build writes it
  load:
    sonames: [libamdhip64.so.7, libamdhip64.so.6, libamdhip64.so]
    wheel_folders: [_rocm_sdk_core/lib, torch/lib]
    root_variables: [ROCM_PATH]
    roots: [/opt/rocm]
  version:
    header: hip/hip_version.h
    macros: [HIP_VERSION_MAJOR, HIP_VERSION_MINOR]
    names_release: true
  upstream:
    repositories: [https://github.com/ROCm/rocm-systems.git]
    tag_prefix: [rocm-, therock-]
  twin: {spec: cudart, words: {cuda: hip}}
  <twin: [status, conventions]
  conventions: {type: "hip{}_t"}

enums:
  Status: {type: hipError_t, prefix: [hipError, hip], omit: [hipErrorTbd]}
  MemcpyKind: {type: hipMemcpyKind, prefix: hipMemcpy}
  MemoryType: {type: hipMemoryType, prefix: hipMemoryType}
  DeviceAttribute:
    type: hipDeviceAttribute_t
    prefix: hipDeviceAttribute
    omit: [hipDeviceAttributePciDomainID, "*Begin", "*End", "*Unused*"]
  StreamCaptureStatus: {type: hipStreamCaptureStatus, prefix: hipStreamCaptureStatus}

records:
  PointerAttributes: {type: hipPointerAttribute_t, fields: [type, device]}

functions:
  <twin: ["hipGet*", hipSetDevice, "hipDevice*", "hipM*", "hipFree*", "hipPointer*", "hipStream*", "hipEvent*", hipLaunchHostFunc]
  hipGetDevice: {out: [deviceId]}
  hipDeviceGetAttribute: {out: [pi]}
  hipMalloc: {out: [ptr]}
  hipMallocAsync: {out: [dev_ptr]}
  hipStreamCreateWithFlags: {out: [stream]}
  hipDeviceGetName:
    parameters: {name: {out: true, length: 256, holds: str}, len: {value: 256}}
  hipModuleLoadData: {out: [module], parameters: {module: {holds: address}}}
  hipModuleGetFunction:
    out: [function]
    parameters: {function: {holds: address}, module: {holds: address}}

raw_only:
  hipModuleLaunchKernel: Its arguments are those of a plan.
