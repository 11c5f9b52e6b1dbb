// Shared by the parts of the stand-in HIP runtime.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <string>

// Return from the calling function unless a check succeeds.
#define TRY(check) \
    if (hipError_t status = (check); status != hipSuccess) return status

// A kernel, as the two wrappers that the compiler adds. Both take the argument buffer.
struct ihipModuleSymbol_t {
    using Wrapper = void (*)(const void* arguments);
    Wrapper run;
    Wrapper report_pointers;
    std::string name;
};

namespace standin {

// State that is never destroyed, because MIOpen still calls the runtime while the process exits.
template <class T>
T& immortal() {
    return *new T();
}

// errors.cpp. Both keep the error for hipGetLastError and return it. `refuse` also says why on
// standard error, since MIOpen turns most errors into "unknown error".
hipError_t fail(hipError_t error);
hipError_t refuse(hipError_t error, const char* format, ...) __attribute__((format(printf, 2, 3)));

// devices.cpp
constexpr int max_devices = 2;
constexpr size_t device_memory = size_t{16} << 30;
int current_device();
hipError_t check_device(int device);

// streams.cpp
hipError_t check_stream(hipStream_t stream);

// work_groups.cpp. Sizes count work-items. Only one grid may run at a time.
constexpr size_t max_group_size = 1024;
void run_grid(ihipModuleSymbol_t::Wrapper kernel, const void* arguments,
              const size_t (&global_size)[3], const size_t (&local_size)[3]);

}  // namespace standin
