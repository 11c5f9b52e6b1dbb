// Kernel launches, with a check of the pointer arguments before and after.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "memory_checks.h"
#include "runtime.h"
#include "work_item.h"

using namespace standin;

namespace {

struct PointerArgument {
    const void* pointer;
    int position;
};

// Kernels keep their local memory in statics, so one runs at a time.
std::mutex mutex;
auto& pointer_arguments = immortal<std::vector<PointerArgument>>();
std::atomic<size_t> launch_count;
std::atomic<void*> last_launch_stream;

hipError_t check_sizes(const size_t (&global)[3], const size_t (&local)[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (global[axis] == 0 || local[axis] == 0 || local[axis] > max_group_size)
            return fail(hipErrorInvalidConfiguration);
    bool fits = local[0] * local[1] * local[2] <= max_group_size;
    return fits ? hipSuccess : fail(hipErrorInvalidConfiguration);
}

hipError_t check_pointers(const char* kernel) {
    for (auto [pointer, position] : pointer_arguments)
        if (!standin_is_device_pointer(pointer))
            return refuse(hipErrorInvalidDevicePointer, "argument %d of %s is not device memory",
                          position, kernel);
    return hipSuccess;
}

hipError_t check_red_zones(const char* kernel) {
    hipError_t result = hipSuccess;
    // No early return: a red zone that is left damaged would be blamed on a later kernel.
    for (auto [pointer, position] : pointer_arguments)
        if (standin_take_overrun(pointer))
            result = refuse(hipErrorIllegalAddress, "%s wrote past the end of argument %d", kernel,
                            position);
    return result;
}

}  // namespace

extern "C" size_t standin_launch_count() { return launch_count; }

extern "C" void* standin_last_launch_stream() { return last_launch_stream; }

void standin_report_pointer(const void* pointer, int position) {
    pointer_arguments.push_back({pointer, position});
}

// The global sizes count work-items, not groups.
extern "C" hipError_t hipExtModuleLaunchKernel(
    hipFunction_t kernel, uint32_t global_x, uint32_t global_y, uint32_t global_z, uint32_t local_x,
    uint32_t local_y, uint32_t local_z, size_t /* shared bytes */, hipStream_t stream,
    void** /* separate arguments */, void** extra, hipEvent_t start, hipEvent_t stop,
    uint32_t /* flags */) {
    const size_t global[3] = {global_x, global_y, global_z};
    const size_t local[3] = {local_x, local_y, local_z};
    TRY(check_stream(stream));
    TRY(check_sizes(global, local));
    if (!kernel) return fail(hipErrorInvalidHandle);
    if (!extra || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER) return fail(hipErrorInvalidValue);
    const void* arguments = extra[1];
    const char* name = kernel->name.c_str();

    std::lock_guard lock(mutex);
    if (getenv("STANDIN_TRACE"))
        fprintf(stderr, "stand-in: launch %s, %ux%ux%u in groups of %ux%ux%u\n", name, global_x,
                global_y, global_z, local_x, local_y, local_z);
    pointer_arguments.clear();
    kernel->report_pointers(arguments);
    TRY(check_pointers(name));

    if (start) TRY(hipEventRecord(start, stream));
    launch_count++;
    last_launch_stream = stream;
    run_grid(kernel->run, arguments, global, local);
    TRY(check_red_zones(name));
    return stop ? hipEventRecord(stop, stream) : hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned groups_x, unsigned groups_y,
                                 unsigned groups_z, unsigned x, unsigned y, unsigned z,
                                 unsigned shared, hipStream_t stream, void** separate,
                                 void** extra) {
    return hipExtModuleLaunchKernel(kernel, groups_x * x, groups_y * y, groups_z * z, x, y, z,
                                    shared, stream, separate, extra, nullptr, nullptr, 0);
}

// Groups run one after another, so they cannot wait for each other.
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, hipStream_t, void**) {
    return fail(hipErrorNotSupported);
}
