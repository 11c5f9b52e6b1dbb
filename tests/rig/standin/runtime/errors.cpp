// Error names, and each thread's last error.
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "runtime.h"

namespace {

struct ErrorText {
    hipError_t error;
    const char* name;
    const char* description;
};

#define TEXT(error, description) {error, #error, description}
constexpr ErrorText unknown_error = TEXT(hipErrorUnknown, "unknown error");
constexpr ErrorText error_texts[] = {
    TEXT(hipSuccess, "no error"),
    TEXT(hipErrorInvalidValue, "invalid argument"),
    TEXT(hipErrorOutOfMemory, "out of memory"),
    TEXT(hipErrorInvalidConfiguration, "invalid launch sizes"),
    TEXT(hipErrorInvalidDevicePointer, "not a device pointer"),
    TEXT(hipErrorInvalidMemcpyDirection, "invalid copy direction"),
    TEXT(hipErrorNoDevice, "no device is present"),
    TEXT(hipErrorInvalidDevice, "no device has this number"),
    TEXT(hipErrorInvalidImage, "invalid code object"),
    TEXT(hipErrorFileNotFound, "file not found"),
    TEXT(hipErrorInvalidHandle, "unknown or destroyed handle"),
    TEXT(hipErrorNotFound, "no kernel has this name"),
    TEXT(hipErrorIllegalAddress, "a kernel wrote outside its buffer"),
    TEXT(hipErrorNotSupported, "not supported"),
};

const ErrorText& text_of(hipError_t error) {
    for (const ErrorText& text : error_texts)
        if (text.error == error) return text;
    return unknown_error;
}

thread_local hipError_t last_error = hipSuccess;

}  // namespace

hipError_t standin::fail(hipError_t error) { return last_error = error; }

hipError_t standin::refuse(hipError_t error, const char* format, ...) {
    char reason[512];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    fprintf(stderr, "stand-in: %s\n", reason);
    return fail(error);
}

const char* hipGetErrorName(hipError_t error) { return text_of(error).name; }

const char* hipGetErrorString(hipError_t error) { return text_of(error).description; }

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipPeekAtLastError() { return last_error; }
