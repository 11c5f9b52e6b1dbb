// Streams and events. All work is done before its call returns, so there is nothing to wait
// for: what is left is to tell live handles from dead ones, and to keep times.
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

#include "runtime.h"

using namespace standin;

namespace {

using Clock = std::chrono::steady_clock;

std::mutex mutex;
auto& streams = immortal<std::set<hipStream_t>>();
auto& event_times = immortal<std::map<hipEvent_t, Clock::time_point>>();

// Handles are numbers that never repeat. With addresses, a later handle could bring a destroyed
// one back to life. The caller holds the mutex.
uintptr_t new_handle() {
    static uintptr_t last = 0x5a0000000000;  // Over 32 bits, to expose a truncating binding.
    return last += 16;
}

// The null stream, hipStreamLegacy and hipStreamPerThread.
bool is_built_in(hipStream_t stream) { return reinterpret_cast<uintptr_t>(stream) <= 2; }

hipError_t refuse_handle(const char* kind, const void* handle) {
    return refuse(hipErrorInvalidHandle, "%p is not a live %s", handle, kind);
}

hipError_t check_event(hipEvent_t event) {
    std::lock_guard lock(mutex);
    return event_times.count(event) ? hipSuccess : refuse_handle("event", event);
}

}  // namespace

hipError_t standin::check_stream(hipStream_t stream) {
    TRY(check_device(current_device()));
    if (is_built_in(stream)) return hipSuccess;
    std::lock_guard lock(mutex);
    return streams.count(stream) ? hipSuccess : refuse_handle("stream", stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    TRY(check_device(current_device()));
    if (!stream || flags > hipStreamNonBlocking) return fail(hipErrorInvalidValue);
    std::lock_guard lock(mutex);
    *stream = reinterpret_cast<hipStream_t>(new_handle());
    streams.insert(*stream);
    return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, 0); }

hipError_t hipStreamDestroy(hipStream_t stream) {
    std::lock_guard lock(mutex);
    return streams.erase(stream) ? hipSuccess : refuse_handle("stream of the caller's", stream);
}

hipError_t hipStreamSynchronize(hipStream_t stream) { return check_stream(stream); }

hipError_t hipStreamQuery(hipStream_t stream) { return check_stream(stream); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) {
    TRY(check_stream(stream));
    return check_event(event);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* capture) {
    TRY(check_stream(stream));
    if (!capture) return fail(hipErrorInvalidValue);
    *capture = hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
    TRY(check_stream(stream));
    function(data);
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
    TRY(check_device(current_device()));
    if (!event) return fail(hipErrorInvalidValue);
    std::lock_guard lock(mutex);
    *event = reinterpret_cast<hipEvent_t>(new_handle());
    event_times[*event] = Clock::now();
    return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventDestroy(hipEvent_t event) {
    std::lock_guard lock(mutex);
    return event_times.erase(event) ? hipSuccess : refuse_handle("event", event);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    TRY(check_stream(stream));
    std::lock_guard lock(mutex);
    if (!event_times.count(event)) return refuse_handle("event", event);
    event_times[event] = Clock::now();
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event) { return check_event(event); }

hipError_t hipEventSynchronize(hipEvent_t event) { return check_event(event); }

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
    if (!milliseconds) return fail(hipErrorInvalidValue);
    std::lock_guard lock(mutex);
    for (hipEvent_t event : {start, stop})
        if (!event_times.count(event)) return refuse_handle("event", event);
    std::chrono::duration<float, std::milli> elapsed = event_times[stop] - event_times[start];
    *milliseconds = elapsed.count();
    return hipSuccess;
}
