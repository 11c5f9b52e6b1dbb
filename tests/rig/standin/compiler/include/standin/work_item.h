// What a compiled kernel imports from the runtime. Valid as C++ and as OpenCL C.
#pragma once

#ifdef __cplusplus
#include <stddef.h>
#define STANDIN_GLOBAL
extern "C" {
#else
#define STANDIN_GLOBAL __global
#endif

// Where the running work-item is, in each of the three dimensions.
struct standin_position {
    size_t local_id[3];
    size_t group_id[3];
    size_t local_size[3];       // Of this group: the last one may be partial.
    size_t full_local_size[3];  // As the launch asked.
    size_t group_count[3];
    size_t global_size[3];
};
extern STANDIN_GLOBAL struct standin_position standin_work_item;

// Wait until the rest of the group is at a barrier, or has finished.
void standin_barrier(void);
// Let every other work-item catch up, as the lanes of a wave would have.
void standin_wave_sync(void);

#ifdef __cplusplus
// Called by a kernel's standin_pointers_* wrapper, once for each pointer argument.
void standin_report_pointer(const void* pointer, int position);
}
#endif
