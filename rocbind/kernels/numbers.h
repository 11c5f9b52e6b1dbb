// The number types that kernels compute with. This stands before each kernel that defines REAL.

using Real = REAL;
using Index = unsigned INDEX;

struct float16 {
    float16() = default;
#ifdef __CUDACC_RTC__
    unsigned short bits;
    __device__ float16(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
    __device__ operator float() const {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
    }
#else
    _Float16 stored;
    __device__ float16(float value) : stored(value) {}
    __device__ operator float() const { return stored; }
#endif
};

union Word {
    float value;
    unsigned bits;
};

struct bfloat16 {
    unsigned short bits;
    bfloat16() = default;
    __device__ bfloat16(float value) {
#if __CUDA_ARCH__ >= 800
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
        unsigned all = Word{value}.bits;
        bits = value != value ? 0x7FC0 : (all + 0x7FFF + (all >> 16 & 1)) >> 16;  // ties to even
#endif
    }
    __device__ operator float() const {
        Word word;
        word.bits = unsigned(bits) << 16;
        return word.value;
    }
};

// One to one, and each bit of the result depends on all.
__device__ inline unsigned scrambled(unsigned word) {
    word = (word ^ word >> 16) * 0x85EBCA6Bu;
    word = (word ^ word >> 13) * 0xC2B2AE35u;
    return word ^ word >> 16;
}

// From 0 up to 1, and the same for the same seed and index.
__device__ inline float uniform(unsigned long long seed, unsigned long long index) {
    unsigned first = scrambled(unsigned(seed) ^ scrambled(unsigned(seed >> 32)));
    unsigned second = scrambled(first + unsigned(seed >> 32) + unsigned(index >> 32) + 0x9E3779B9u);
    return (scrambled(scrambled(unsigned(index) + first) ^ second) >> 8) * (1.0f / (1 << 24));
}

// For a difference from a row's largest value, where a few units of the last digit do not count.
__device__ inline float quick_exp(float value) {
#ifdef __CUDACC_RTC__
    return __expf(value);
#else
    return expf(value);
#endif
}

__device__ inline float infinity() {
    Word word;
    word.bits = 0x7F800000;
    return word.value;
}

// A thread computes WIDTH neighbours, so that it moves them in one instruction.
template <class Element, int count>
struct alignas(sizeof(Element) * count) Pack {
    Element lanes[count];
};

template <int count, class Element>
__device__ inline Pack<Element, count> pack_at(const Element* first) {
    return *reinterpret_cast<const Pack<Element, count>*>(first);
}

#define LANES _Pragma("unroll") for (int lane = 0; lane < WIDTH; lane++)

template <class Element, class Formula>
__device__ inline void write(Element* first, Formula formula) {
    Pack<Element, WIDTH> pack;
    LANES pack.lanes[lane] = static_cast<Element>(formula(lane));
    *reinterpret_cast<Pack<Element, WIDTH>*>(first) = pack;
}

// Dividing is slow, so a number below 2^31 is multiplied and shifted instead.
struct Divisor {
    long long size;
    unsigned factor, shift;
};

__device__ inline Index operator/(Index number, const Divisor& by) {
    return sizeof(Index) == 4 ? Index((unsigned long long)number * by.factor >> by.shift) : number / Index(by.size);
}
