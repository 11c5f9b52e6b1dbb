// A fake for hipBLASLt's kernels, which are GPU assembly: a launch is only handed to a listener.
// Loaded globally before hipBLASLt, these functions take the place of the stand-in's.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <set>

static std::set<const void*> taken;  // the functions that this has given out

extern "C" {

using Listener = void (*)(const char* kernel, const uint32_t* grid, const void* arguments,
                          size_t size, void* stream);
Listener recorder_listener;
void (*recorder_loader)(const char* file);

// hipBLASLt asks only for the number of physical compute units, which the stand-in does not know.
int hipDeviceGetAttribute(int* value, int, int) {
    *value = 32;
    return 0;
}

int hipModuleLoad(void** module, const char* file) {
    *module = &recorder_listener;
    if (recorder_loader) recorder_loader(file);
    return 0;
}

int hipModuleUnload(void*) { return 0; }

int hipModuleGetFunction(void** function, void*, const char* name) {
    taken.insert(*function = strdup(name));  // hipBLASLt asks once for each kernel.
    return 0;
}

int hipExtModuleLaunchKernel(const char* kernel, uint32_t x, uint32_t y, uint32_t z,
                             uint32_t group_x, uint32_t group_y, uint32_t group_z, size_t shared,
                             void* stream, void** parameters, void** extra) {
    if (!taken.count(kernel)) {  // rocbind's own kernels do run, on the stand-in
        void* standin = dlopen("libamdhip64.so.7", RTLD_NOW | RTLD_NOLOAD);
        if (!standin) standin = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
        using Launch = int (*)(const void*, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                               size_t, void*, void**, void**, void*, void*, uint32_t);
        return reinterpret_cast<Launch>(dlsym(standin, "hipExtModuleLaunchKernel"))(
            kernel, x, y, z, group_x, group_y, group_z, shared, stream, parameters, extra, nullptr, nullptr, 0);
    }
    const uint32_t grid[] = {x, y, z, group_x, group_y, group_z};
    if (recorder_listener)
        recorder_listener(kernel, grid, extra[1], *static_cast<size_t*>(extra[3]), stream);
    return 0;
}
}
