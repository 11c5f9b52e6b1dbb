format: 2
summary: The calls of the CUDA driver with which rocbind works on a device that is not current.

library:
  name: cudadriver
  title: the CUDA driver
  summary: The few calls of the CUDA driver that rocbind needs. They take addresses, and check no more.
  prefixes: [cu]
  header: {include: cuda.h, only_named: true}
  load: {sonames: [libcuda.so.1]}
  upstream: {wheels: [nvidia-cuda-runtime]}
  status: {type: CUresult, success: [CUDA_SUCCESS]}
  conventions:
    parameters:
      - typed: [CUcontext, CUcontext*]
        means: {holds: address}

enums:
  Status: {type: CUresult, prefix: [CUDA_ERROR_, CUDA_]}

functions:
  cuDeviceGet: {out: [device]}
  cuDevicePrimaryCtxRetain: {out: [pctx]}
  cuCtxGetCurrent: {out: [pctx]}
  cuCtxSetCurrent:
