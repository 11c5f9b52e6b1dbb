// HIP's float16, as the compiler's own.
#pragma once

#include <math.h>

using half = _Float16;
using __half = _Float16;

inline half __float2half(float x) { return x; }
inline float __half2float(half x) { return x; }
inline unsigned short __half_as_ushort(half x) { return __builtin_bit_cast(unsigned short, x); }
inline bool __hisnan(half x) { return x != x; }
inline half __habs(half x) { return x < 0 ? -x : x; }
inline half hsqrt(half x) { return sqrtf(x); }
