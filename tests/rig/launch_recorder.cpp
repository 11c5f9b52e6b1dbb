// A fake for hipBLASLt's kernels, which are GPU assembly: a launch is noted, and nothing runs.
// Loaded globally before hipBLASLt, these functions take the place of the stand-in's.
#include <cstddef>
#include <cstdint>
#include <cstring>

extern "C" {

using Listener = void (*)(const char* kernel, const uint32_t* grid, const void* arguments,
                          size_t size, void* stream);
Listener recorder_listener;

// hipBLASLt asks only for the number of physical compute units, which the stand-in does not know.
int hipDeviceGetAttribute(int* value, int, int) {
    *value = 32;
    return 0;
}

int hipModuleLoad(void** module, const char*) {
    *module = &recorder_listener;
    return 0;
}

int hipModuleUnload(void*) { return 0; }

int hipModuleGetFunction(void** function, void*, const char* name) {
    *function = strdup(name);  // hipBLASLt asks once for each kernel.
    return 0;
}

int hipExtModuleLaunchKernel(const char* kernel, uint32_t x, uint32_t y, uint32_t z, uint32_t,
                             uint32_t, uint32_t, size_t, void* stream, void**, void** extra) {
    const uint32_t grid[] = {x, y, z};
    if (recorder_listener)
        recorder_listener(kernel, grid, extra[1], *static_cast<size_t*>(extra[3]), stream);
    return 0;
}
}
