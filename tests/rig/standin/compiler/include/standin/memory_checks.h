// The runtime's checks on device memory, for everything that computes on it.
#pragma once

extern "C" {
// Whether a pointer is null or inside a live allocation.
bool standin_is_device_pointer(const void* pointer);
// Whether the bytes after the allocation that holds `pointer` have been written to. They are
// restored, so one overrun is reported once.
bool standin_take_overrun(const void* pointer);
}
