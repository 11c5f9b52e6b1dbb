format: 2
<twin: [summary, enums]

library:
  name: hiprtc
  title: hipRTC
  twin: {spec: nvrtc, words: {nvrtc: hiprtc, The few NVRTC: The few hipRTC, NVRTC: HIPRTC}}
  <twin: [summary, prefixes, status, conventions]
  platform: rocm
  header: {include: hip/hiprtc.h, defines: [__HIP_PLATFORM_AMD__], only_named: true}
  load:
    sonames: [libhiprtc.so.7, libhiprtc.so.6, libhiprtc.so]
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

functions:
  <twin: [hiprtcVersion, "*Program", "*Log*"]
  hiprtcGetCodeSize: {out: [codeSizeRet]}
  hiprtcGetCode: {parameters: {code: {out: true, length: hiprtcGetCodeSize(prog)}}}
