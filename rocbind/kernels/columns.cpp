// Sums down the columns of matrices, and then runs STAGES and OUTPUTS with those sums.
// A block takes a tile of columns in a chunk of rows. With several chunks there are two launches:
// the first stores each chunk's sums, and the second adds those up. The compiler is given the macros.

using Offset = INDEX;

// Columns are counted in packs. A step is the distance between an array's rows.
struct Walk {
    long long columns, length, chunks, chunk_length, across;
    double share;  // of one row in a mean, as dividing doubles is slow
    long long steps[ARRAYS];
    double numbers[NUMBERS];
};

struct Row {
    ROW_FIELDS
};

extern "C" __global__ void __launch_bounds__(THREADS) columns(POINTERS Walk walk) {
    __shared__ double totals[WIDTH][THREADS];
    const int thread = threadIdx.x, across = walk.across, down = THREADS / across;
    const int member = thread / across, tiles = (walk.columns + across - 1) / across;
    const int chunk = blockIdx.x / tiles, place = blockIdx.x % tiles * across + thread % across;
    // Threads past the last column read the first and write nothing, as all must reach the barriers.
    const bool is_inside = place < walk.columns, is_leader = is_inside && !member;
    const Offset column = is_inside ? Offset(place) * WIDTH : 0;
    const Offset start = chunk * Offset(walk.chunk_length), next = start + Offset(walk.chunk_length);
    const Offset end = !is_inside ? 0 : next < walk.length ? next : Offset(walk.length);
    COLUMN_VALUES

    auto row_at = [&](Offset index) { return Row{ROW_VALUES}; };
    // Several rows are read before any is used, to keep memory busy.
    auto each = [&](auto visit) {
        for (Offset first = start + member; first < end; first += DEPTH * down) {
            Row rows[DEPTH];
#pragma unroll
            for (int ahead = 0; ahead < DEPTH; ahead++)
                rows[ahead] = row_at(first + ahead * down < end ? first + ahead * down : first);
#pragma unroll
            for (int ahead = 0; ahead < DEPTH; ahead++)
                if (first + ahead * down < end) visit(rows[ahead], first + ahead * down);
        }
    };

#if SUMS
    // A scatter is found from two sums: of values, and of squares. They are doubles, as they cancel.
    // Each thread's own floats are measured from its first value, so they do not.
    constexpr bool is_squared[] = {ARE_SQUARED};
    double sums[SUMS][WIDTH] = {};
    auto stored = [&](int chunk, int sum) {
        return PARTS + (Offset(chunk) * SUMS + sum) * Offset(walk.columns) * WIDTH + column;
    };
#if READS_PARTS
    for (int other = member; other < walk.chunks; other += down)
#pragma unroll
        for (int sum = 0; sum < SUMS; sum++) LANES sums[sum][lane] += stored(other, sum)[lane];
#else
    Real origins[SUMS][WIDTH] = {}, own[SUMS][WIDTH] = {};
    const int count = start + member < end ? (end - start - member - 1) / down + 1 : 0;
    if (count) {
        const Row row = row_at(start + member);
        LANES {
            const Real terms[] = {TERMS};
#pragma unroll
            for (int sum = 1; sum < SUMS; sum++)
                if (is_squared[sum]) origins[sum - 1][lane] = terms[sum];
        }
    }
    each([&](const Row& row, Offset) {
        LANES {
            const Real terms[] = {TERMS};
#pragma unroll
            for (int sum = 0; sum < SUMS; sum++) {
                const Real term = terms[sum] - origins[sum - is_squared[sum]][lane];
                own[sum][lane] += is_squared[sum] ? term * term : term;
            }
        }
    });
#pragma unroll
    for (int sum = 0; sum < SUMS; sum++) LANES {
        const int plain = sum - is_squared[sum];
        const double origin = origins[plain][lane], all = count * origin;
        sums[sum][lane] = own[sum][lane] + (is_squared[sum] ? origin * (2.0 * own[plain][lane] + all) : all);
    }
#endif
#pragma unroll
    for (int sum = 0; sum < SUMS; sum++) {
        __syncthreads();
        LANES totals[lane][thread] = sums[sum][lane];
        __syncthreads();
        for (int half = down / 2; half; half /= 2) {
            if (member < half) LANES totals[lane][thread] += totals[lane][thread + half * across];
            __syncthreads();
        }
        LANES sums[sum][lane] = totals[lane][thread % across];
    }
    auto scatter = [&](int sum, int lane) {
        const double rest = sums[sum + 1][lane] - sums[sum][lane] * sums[sum][lane] * walk.share;
        return Real(rest < 0 ? 0 : rest);
    };
#endif

#if WRITES_PARTS
#pragma unroll
    for (int sum = 0; sum < SUMS; sum++)
        if (is_leader) LANES stored(chunk, sum)[lane] = sums[sum][lane];
#else
    STAGES
    if (is_leader && !chunk) LANES { COLUMN_OUTPUTS }
    each([&](const Row& row, Offset index) { ROW_OUTPUTS });
#endif
}
