// Device memory: host memory, with a record of every live block and a red zone after each.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "memory_checks.h"
#include "runtime.h"

using namespace standin;

namespace {

constexpr size_t alignment = 256;
// Output that a kernel never wrote reads as NaN.
constexpr unsigned char fresh_byte = 0xFF;
// Not NaN, which a stray `y += x` would write back unchanged.
constexpr unsigned char red_zone_byte = 0xA5;

struct Block {
    unsigned char* start;
    size_t size;
    int device;
    bool pinned;  // From hipHostMalloc: host memory that kernels may use.

    unsigned char* end() const { return start + size; }
    // Wide enough that an overrun by a wrong shape usually stops short of the heap.
    size_t red_zone_size() const { return std::clamp<size_t>(size, 4 << 10, 256 << 10); }
    void paint_red_zone() const { memset(end(), red_zone_byte, red_zone_size()); }
    bool red_zone_is_intact() const {
        return *end() == red_zone_byte && memcmp(end(), end() + 1, red_zone_size() - 1) == 0;
    }
};

std::mutex mutex;
auto& blocks = immortal<std::map<const void*, Block>>();
size_t bytes_in_use[max_devices];

// The caller holds the mutex.
const Block* block_holding(const void* pointer) {
    auto next = blocks.upper_bound(pointer);
    if (next == blocks.begin()) return nullptr;
    const Block& block = std::prev(next)->second;
    return pointer < block.end() ? &block : nullptr;
}

hipError_t allocate(void** result, size_t size, bool pinned) {
    if (!result) return fail(hipErrorInvalidValue);
    *result = nullptr;
    Block block{nullptr, size, current_device(), pinned};
    TRY(check_device(block.device));
    if (size == 0) return hipSuccess;

    std::lock_guard lock(mutex);
    // Pinned memory counts too, or MIOpen would fall back on it and never run out.
    if (size > device_memory - bytes_in_use[block.device]) return fail(hipErrorOutOfMemory);
    if (posix_memalign(result, alignment, size + block.red_zone_size()) != 0)
        return fail(hipErrorOutOfMemory);
    block.start = static_cast<unsigned char*>(*result);
    memset(block.start, fresh_byte, size);
    block.paint_red_zone();
    blocks[block.start] = block;
    bytes_in_use[block.device] += size;
    return hipSuccess;
}

// A range that starts in a block must end in it. Any other range is taken for host memory.
hipError_t check_range(const char* role, const void* start, size_t size, bool must_be_device) {
    std::lock_guard lock(mutex);
    const Block* block = block_holding(start);
    if (!block) {
        if (start && !must_be_device) return hipSuccess;
        return refuse(hipErrorInvalidValue, "the %s, %p, is not device memory", role, start);
    }
    size_t room = block->end() - static_cast<const unsigned char*>(start);
    if (size <= room) return hipSuccess;
    return refuse(hipErrorInvalidValue, "the %s has %zu bytes, not %zu", role, room, size);
}

}  // namespace

extern "C" size_t standin_live_allocations() {
    std::lock_guard lock(mutex);
    return blocks.size();
}

bool standin_is_device_pointer(const void* pointer) {
    std::lock_guard lock(mutex);
    return !pointer || block_holding(pointer);
}

bool standin_take_overrun(const void* pointer) {
    std::lock_guard lock(mutex);
    const Block* block = block_holding(pointer);
    if (!block || block->red_zone_is_intact()) return false;
    block->paint_red_zone();
    return true;
}

hipError_t hipMalloc(void** result, size_t size) { return allocate(result, size, false); }

hipError_t hipHostMalloc(void** result, size_t size, unsigned) {
    return allocate(result, size, true);
}

hipError_t hipMallocAsync(void** result, size_t size, hipStream_t stream) {
    TRY(check_stream(stream));
    return hipMalloc(result, size);
}

hipError_t hipFree(void* pointer) {
    if (!pointer) return hipSuccess;
    std::lock_guard lock(mutex);
    auto found = blocks.find(pointer);
    if (found == blocks.end())
        return refuse(hipErrorInvalidValue, "cannot free %p: not a live allocation", pointer);
    bytes_in_use[found->second.device] -= found->second.size;
    blocks.erase(found);
    free(pointer);
    return hipSuccess;
}

hipError_t hipHostFree(void* pointer) { return hipFree(pointer); }

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
    TRY(check_stream(stream));
    return hipFree(pointer);
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    TRY(check_device(current_device()));
    std::lock_guard lock(mutex);
    if (free_bytes) *free_bytes = device_memory - bytes_in_use[current_device()];
    if (total_bytes) *total_bytes = device_memory;
    return hipSuccess;
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
    std::lock_guard lock(mutex);
    const Block* block = block_holding(pointer);
    if (!block || !size) return fail(hipErrorInvalidValue);
    *size = block->size;
    return hipSuccess;
}

// Plain host memory is not an error: it is reported as unregistered.
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
    TRY(check_device(0));
    if (!attributes || !pointer) return fail(hipErrorInvalidValue);
    *attributes = {};
    attributes->type = hipMemoryTypeUnregistered;
    attributes->device = hipInvalidDeviceId;
    std::lock_guard lock(mutex);
    if (const Block* block = block_holding(pointer)) {
        attributes->type = block->pinned ? hipMemoryTypeHost : hipMemoryTypeDevice;
        attributes->device = block->device;
        attributes->devicePointer = const_cast<void*>(pointer);
        if (block->pinned) attributes->hostPointer = attributes->devicePointer;
    }
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void* destination, const void* source, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
    TRY(check_stream(stream));
    bool to_device = kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice;
    bool from_device = kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice;
    if (!to_device && !from_device && kind != hipMemcpyHostToHost && kind != hipMemcpyDefault)
        return fail(hipErrorInvalidMemcpyDirection);
    if (size == 0) return hipSuccess;
    TRY(check_range("destination of a copy", destination, size, to_device));
    TRY(check_range("source of a copy", source, size, from_device));
    memmove(destination, source, size);
    return hipSuccess;
}

hipError_t hipMemcpyWithStream(void* destination, const void* source, size_t size,
                               hipMemcpyKind kind, hipStream_t stream) {
    return hipMemcpyAsync(destination, source, size, kind, stream);
}

hipError_t hipMemcpy(void* destination, const void* source, size_t size, hipMemcpyKind kind) {
    return hipMemcpyAsync(destination, source, size, kind, nullptr);
}

hipError_t hipMemsetAsync(void* destination, int value, size_t size, hipStream_t stream) {
    TRY(check_stream(stream));
    if (size == 0) return hipSuccess;
    TRY(check_range("destination of a fill", destination, size, true));
    memset(destination, value, size);
    return hipSuccess;
}

hipError_t hipMemset(void* destination, int value, size_t size) {
    return hipMemsetAsync(destination, value, size, nullptr);
}
