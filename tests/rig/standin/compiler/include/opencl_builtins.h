// The OpenCL C built-ins that MIOpen's kernels use. One that is missing is a compile error.
#include <opencl-c-base.h>
// After the header above, which ends by turning extensions off.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "standin/work_item.h"

#define BUILT_IN static inline __attribute__((overloadable))

// Work-items

BUILT_IN size_t get_local_id(uint axis) { return standin_work_item.local_id[axis]; }
BUILT_IN size_t get_group_id(uint axis) { return standin_work_item.group_id[axis]; }
BUILT_IN size_t get_local_size(uint axis) { return standin_work_item.local_size[axis]; }
BUILT_IN size_t get_num_groups(uint axis) { return standin_work_item.group_count[axis]; }
BUILT_IN size_t get_global_size(uint axis) { return standin_work_item.global_size[axis]; }
BUILT_IN size_t get_global_id(uint axis) {
    return get_group_id(axis) * standin_work_item.full_local_size[axis] + get_local_id(axis);
}
BUILT_IN void barrier(uint fences) { standin_barrier(); }

// Only one work-item runs at a time, so plain code is atomic.
BUILT_IN uint atomic_cmpxchg(volatile uint* target, uint expected, uint value) {
    uint found = *target;
    if (found == expected) *target = value;
    return found;
}

// Scalars

#define FROM_LIBM_1(name)                                           \
    BUILT_IN half name(half x) { return __builtin_##name##f(x); }   \
    BUILT_IN float name(float x) { return __builtin_##name##f(x); } \
    BUILT_IN double name(double x) { return __builtin_##name(x); }
FROM_LIBM_1(ceil)
FROM_LIBM_1(exp)
FROM_LIBM_1(expm1)
FROM_LIBM_1(fabs)
FROM_LIBM_1(floor)
FROM_LIBM_1(log)
FROM_LIBM_1(log1p)
FROM_LIBM_1(sqrt)
FROM_LIBM_1(tanh)

#define FROM_LIBM_2(name)                                                       \
    BUILT_IN half name(half x, half y) { return __builtin_##name##f(x, y); }    \
    BUILT_IN float name(float x, float y) { return __builtin_##name##f(x, y); } \
    BUILT_IN double name(double x, double y) { return __builtin_##name(x, y); }
FROM_LIBM_2(fmax)
FROM_LIBM_2(fmin)
FROM_LIBM_2(pow)

#define ORDERING(T)                                    \
    BUILT_IN T min(T a, T b) { return b < a ? b : a; } \
    BUILT_IN T max(T a, T b) { return a < b ? b : a; } \
    BUILT_IN T clamp(T x, T low, T high) { return min(max(x, low), high); }
ORDERING(char)
ORDERING(uchar)
ORDERING(short)
ORDERING(ushort)
ORDERING(int)
ORDERING(uint)
ORDERING(long)
ORDERING(ulong)
ORDERING(half)
ORDERING(float)
ORDERING(double)

#define REAL_ARITHMETIC(T)                                           \
    BUILT_IN T mad(T a, T b, T c) { return a * b + c; }              \
    BUILT_IN T fma(T a, T b, T c) { return __builtin_fma(a, b, c); } \
    BUILT_IN T rsqrt(T x) { return (T)1 / sqrt(x); }                 \
    BUILT_IN int isnan(T x) { return x != x; }
REAL_ARITHMETIC(half)
REAL_ARITHMETIC(float)
REAL_ARITHMETIC(double)

#define INTEGER_ARITHMETIC(T)                    \
    BUILT_IN T mul24(T a, T b) { return a * b; } \
    BUILT_IN T mad24(T a, T b, T c) { return a * b + c; }
INTEGER_ARITHMETIC(int)
INTEGER_ARITHMETIC(uint)

BUILT_IN uint abs(int x) { return x < 0 ? -x : x; }
BUILT_IN uint clz(uint x) { return x ? __builtin_clz(x) : 32; }

// Vectors

#define LANE_BY_LANE(name, Vector, lanes)                                 \
    BUILT_IN Vector name(Vector x) {                                      \
        for (int lane = 0; lane < lanes; lane++) x[lane] = name(x[lane]); \
        return x;                                                         \
    }
#define VECTOR_ARITHMETIC(Vector, lanes) \
    LANE_BY_LANE(exp, Vector, lanes)     \
    LANE_BY_LANE(fabs, Vector, lanes)    \
    LANE_BY_LANE(log, Vector, lanes)     \
    LANE_BY_LANE(rsqrt, Vector, lanes)   \
    ORDERING(Vector)                     \
    BUILT_IN Vector mad(Vector a, Vector b, Vector c) { return a * b + c; }
VECTOR_ARITHMETIC(half2, 2)
VECTOR_ARITHMETIC(half3, 3)
VECTOR_ARITHMETIC(half4, 4)
VECTOR_ARITHMETIC(float2, 2)
VECTOR_ARITHMETIC(float3, 3)
VECTOR_ARITHMETIC(float4, 4)

// The kernels' own macros may use any of these names.
#undef BUILT_IN
#undef FROM_LIBM_1
#undef FROM_LIBM_2
#undef ORDERING
#undef REAL_ARITHMETIC
#undef INTEGER_ARITHMETIC
#undef LANE_BY_LANE
#undef VECTOR_ARITHMETIC
