// Computes a formula for each element of the target, on arrays of any layouts and types.
// With several samples, it gives their mean along the axes that the target lacks.
// The compiler is given the macros.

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
        unsigned all = Word{value}.bits;
        bits = value != value ? 0x7FC0 : (all + 0x7FFF + (all >> 16 & 1)) >> 16;  // ties to even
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

// A thread computes WIDTH neighbours, so that it moves them in one instruction.
template <class Element, int count>
struct alignas(sizeof(Element) * count) Pack {
    Element lanes[count];
};

// An array that is broadcast along the innermost axis has one value for all lanes.
template <int count, class Element>
__device__ inline Real read(const Element* first, int lane) {
    Pack<Element, count> pack = *reinterpret_cast<const Pack<Element, count>*>(first);
    return Real(pack.lanes[lane % count]);
}

// The target's axes come first, its innermost leading. Strides count elements.
struct Walk {
    long long first, count, rank, samples, sample_step;
    long long sizes[RANK], strides[ARRAYS][RANK];
    double numbers[NUMBERS];
    int table[TABLE];
};

extern "C" __global__ void elements(TARGET* target, SOURCES Walk walk) {
    Index step = Index(gridDim.x) * blockDim.x;
    Index item = Index(walk.first) + Index(blockIdx.x) * blockDim.x + threadIdx.x;
    for (; item < walk.count; item += step) {
        long long at[ARRAYS];
        Real results[WIDTH] = {};
        for (int sample = 0; sample < (IS_SAMPLED ? walk.samples : 1); sample++) {
            Index rest = item + Index(sample) * Index(walk.sample_step);
            for (int array = 0; array < ARRAYS; array++) at[array] = 0;
#pragma unroll
            for (int axis = 0; axis < RANK; axis++) {
                if (axis == walk.rank) break;
                Index outer = axis + 1 < walk.rank ? rest / Index(walk.sizes[axis]) : 0;
                long long place = rest - outer * Index(walk.sizes[axis]);
                for (int array = 0; array < ARRAYS; array++) at[array] += place * walk.strides[array][axis];
                rest = outer;
            }
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++) {
                Index index = item * WIDTH + lane;
                Real value = FORMULA;
                results[lane] = IS_SAMPLED ? results[lane] + value / Real(walk.samples) : value;
            }
        }
        Pack<TARGET, WIDTH> pack;
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++) pack.lanes[lane] = static_cast<TARGET>(results[lane]);
        *reinterpret_cast<Pack<TARGET, WIDTH>*>(target + at[0]) = pack;
    }
}
