// Computes a formula for each element of the target, on arrays of any layouts and types.
// With several samples, it gives their mean along the axes that the target lacks.
// The compiler is given the macros.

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
            LANES {
                Index index = item * WIDTH + lane;
                Real value = FORMULA;
                results[lane] = IS_SAMPLED ? results[lane] + value / Real(walk.samples) : value;
            }
        }
        write(target + at[0], [&](int lane) { return results[lane]; });
    }
}
