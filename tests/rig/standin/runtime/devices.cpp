// The pretend devices: how many there are, and what they say about themselves.
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime.h"

using namespace standin;

namespace {

thread_local int selected_device = 0;

// Read at every call, so that a test can change it without starting a new process.
int device_count() {
    const char* setting = getenv("STANDIN_DEVICES");
    if (!setting) return 1;
    int count = setting[0] - '0';
    if (count >= 0 && count <= max_devices && !setting[1]) return count;
    fprintf(stderr, "stand-in: STANDIN_DEVICES must be 0 to %d, not '%s'\n", max_devices, setting);
    return 0;
}

// The kernel compiler derives the same two values.
const char* architecture() {
    const char* setting = getenv("STANDIN_ARCH");
    return setting ? setting : "gfx1030";
}

int wave_size() { return strncmp(architecture(), "gfx9", 4) == 0 ? 64 : 32; }

template <class T>
hipError_t answer(T* result, T value) {
    if (!result) return fail(hipErrorInvalidValue);
    *result = value;
    return hipSuccess;
}

}  // namespace

int standin::current_device() { return selected_device; }

hipError_t standin::check_device(int device) {
    int count = device_count();
    if (count == 0) return fail(hipErrorNoDevice);
    return device >= 0 && device < count ? hipSuccess : fail(hipErrorInvalidDevice);
}

hipError_t hipInit(unsigned) { return check_device(0); }

hipError_t hipRuntimeGetVersion(int* version) { return answer(version, HIP_VERSION); }

hipError_t hipDriverGetVersion(int* version) { return answer(version, HIP_VERSION); }

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
    snprintf(name, size, "stand-in %s", architecture());
    return check_device(device);
}

hipError_t hipGetDeviceCount(int* count) {
    TRY(answer(count, device_count()));
    return check_device(0);
}

hipError_t hipGetDevice(int* device) {
    TRY(check_device(0));
    return answer(device, selected_device);
}

hipError_t hipSetDevice(int device) {
    TRY(check_device(device));
    selected_device = device;
    return hipSuccess;
}

hipError_t hipDeviceSynchronize() { return check_device(selected_device); }

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
    TRY(check_device(device));
    return answer(bytes, device_memory);
}

// The header renames this to hipGetDevicePropertiesR0600.
hipError_t hipGetDeviceProperties(hipDeviceProp_t* result, int device) {
    TRY(check_device(device));
    hipDeviceProp_t properties = {};
    snprintf(properties.name, sizeof properties.name, "CPU stand-in");
    snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", architecture());
    properties.warpSize = wave_size();
    properties.totalGlobalMem = device_memory;
    return answer(result, properties);
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    TRY(check_device(device));
    switch (attribute) {
        case hipDeviceAttributeMaxSharedMemoryPerBlock: return answer(value, 65536);
        case hipDeviceAttributeMultiprocessorCount: return answer(value, 8);
        case hipDeviceAttributeComputeCapabilityMajor: return answer(value, 10);
        case hipDeviceAttributeComputeCapabilityMinor: return answer(value, 3);
        case hipDeviceAttributeMemoryBusWidth: return answer(value, 64);
        case hipDeviceAttributeMaxGridDimX: return answer(value, INT_MAX);
        case hipDeviceAttributeCooperativeLaunch: return answer(value, 0);
        case hipDeviceAttributeWarpSize: return answer(value, wave_size());
        default: return refuse(hipErrorInvalidValue, "unknown device attribute %d", attribute);
    }
}
