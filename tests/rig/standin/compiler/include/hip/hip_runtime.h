// As much of the HIP language as MIOpen's kernels need to compile as C++ for the host.
// The compiler includes this before every kernel source.
#pragma once

// No kernel calls C++'s special functions, and reading them would double the time of a compilation.
#define _GLIBCXX_BITS_SPECFUN_H 1

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include <type_traits>
#include <utility>

#include "hip/hip_bfloat16.h"
#include "hip/hip_fp16.h"
#include "standin/arguments.h"
#include "standin/work_item.h"

// The platform

#define __HIP_PLATFORM_AMD__ 1
#if STANDIN_WAVE_SIZE == 64
#define __GFX9__ 1  // Without it, MIOpen 7's kernels assume waves of 32 and overrun their buffers.
#endif

// The reduction kernels' portable code, in place of GPU assembly.
#define CK_USE_AMD_BUFFER_ADDRESSING 0
#define CK_USE_AMD_INLINE_ASM 0
#define CK_USE_AMD_INNER_PRODUCT_INLINE_ASM 0
#define CK_BLOCK_SYNC_LDS_WITHOUT_SYNC_VMEM 0

// Clang 16 rejects static_assert(false) even in a template that is never used, as batch norm has.
#if __clang_major__ < 17
#define static_assert(...)
#endif

// Qualifiers

#define __global__ STANDIN_KERNEL  // compile_kernel.py looks for this.
#define __shared__ static          // Only one group runs at a time.
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)

// Work-items

struct standin_xyz {
    unsigned x, y, z;
    standin_xyz(const size_t* axes) : x(axes[0]), y(axes[1]), z(axes[2]) {}
};
#define threadIdx standin_xyz(standin_work_item.local_id)
#define blockIdx standin_xyz(standin_work_item.group_id)
#define blockDim standin_xyz(standin_work_item.local_size)
#define gridDim standin_xyz(standin_work_item.group_count)
constexpr int warpSize = STANDIN_WAVE_SIZE;

inline void __syncthreads() { standin_barrier(); }

// The kernels only call __all(1), as a barrier for one wave. A real vote is not supported.
inline int __all(int predicate) {
    if (!predicate) __builtin_trap();
    standin_wave_sync();
    return 1;
}

// Each lane offers a value, and gets the one that the work-item `source` offered.
template <class T>
T standin_exchange(T value, size_t source) {
    static T offered[1024];
    offered[standin_work_item.local_id[0]] = value;
    standin_wave_sync();
    T result = offered[source];
    standin_wave_sync();  // No lane may offer again until all have read.
    return result;
}

template <class T>
T __shfl_down(T value, unsigned distance, int width = warpSize) {
    size_t lane = standin_work_item.local_id[0];
    return standin_exchange(value, lane % width + distance < width ? lane + distance : lane);
}

// From its low end, the pattern holds five bits each to AND, OR and XOR with the lane's number.
template <int pattern>
float __hip_ds_swizzlef_N(float value) {
    size_t lane = standin_work_item.local_id[0];
    size_t source = ((lane & pattern & 31) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31);
    return standin_exchange(value, lane / 32 * 32 + source);
}

inline int __builtin_amdgcn_ds_bpermute(int byte_offset, int value) {
    size_t wave = standin_work_item.local_id[0] / warpSize;
    return standin_exchange(value, wave * warpSize + byte_offset / 4 % warpSize);
}

// Only one work-item runs at a time, so plain code is atomic.
template <class T>
T atomicAdd(T* target, T value) {
    T before = *target;
    *target += value;
    return before;
}

template <class T>
T atomicMax(T* target, T value) {
    T before = *target;
    if (before < value) *target = value;
    return before;
}

template <class T>
T atomicCAS(T* target, T expected, T value) {
    T before = *target;
    if (before == expected) *target = value;
    return before;
}

// Types

using uchar = unsigned char;

#define STANDIN_VECTORS(T)                              \
    using T##1 = T __attribute__((ext_vector_type(1))); \
    using T##2 = T __attribute__((ext_vector_type(2))); \
    using T##4 = T __attribute__((ext_vector_type(4)));
STANDIN_VECTORS(half)
STANDIN_VECTORS(float)
STANDIN_VECTORS(double)
STANDIN_VECTORS(ushort)
STANDIN_VECTORS(int)
STANDIN_VECTORS(uint)

inline ushort2 make_ushort2(ushort x, ushort y) { return {x, y}; }

// Arithmetic

template <class A, class B>
constexpr std::common_type_t<A, B> min(A a, B b) {
    return b < a ? b : a;
}

template <class A, class B>
constexpr std::common_type_t<A, B> max(A a, B b) {
    return a < b ? b : a;
}

template <class T>
T rsqrt(T x) {
    return 1 / sqrt(+x);
}

inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t{a} * b >> 32; }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __builtin_amdgcn_rcpf(float x) { return 1 / x; }

// Named by the reduction kernels' headers, but never called.
template <class... Arguments>
float __builtin_amdgcn_sdot2(Arguments...) {
    __builtin_trap();
}
