// Runs BODY for each row. It may reduce along the row, and write elements or one value.
// A group of threads shares a row, or a chunk of a long one. The compiler is given the macros.

using Offset = INDEX;

struct Axes {
    long long rank;
    Divisor sizes[RANK];
    long long strides[ARRAYS][RANK];
};

// By column, neighbouring threads take neighbouring rows, because those lie side by side.
// A group has 2^group_bits threads, and a block has 2^slot_bits groups.
struct Walk {
    Divisor rows;
    long long length, chunks, chunk_length, group_bits, slot_bits, is_by_column;
    Axes kept, reduced;
    double numbers[NUMBERS];
};

// What a thread reads at one place of a row.
struct Item {
    ITEM_FIELDS
};

template <int rank>
__device__ inline void advance(Offset* at, const Axes& axes, int used, Index rest) {
#pragma unroll
    for (int axis = 0; axis < rank; axis++) {
        if (axis && axis == used) break;
        Index outer = axis + 1 < rank && axis + 1 < used ? rest / axes.sizes[axis] : 0;
        Offset place = rest - outer * Index(axes.sizes[axis].size);
        for (int array = 0; array < ARRAYS; array++) at[array] += place * Offset(axes.strides[array][axis]);
        rest = outer;
    }
}

struct sum {
    __device__ static Real of_nothing() { return 0; }
    __device__ static Real of(Real one, Real other) { return one + other; }
};

struct largest {
    __device__ static Real of_nothing() { return -infinity(); }
    __device__ static Real of(Real one, Real other) {
#if __CUDA_ARCH__ >= 800
        asm("max.NaN.f32 %0, %0, %1;" : "+f"(one) : "f"(other));
        return one;
#else
        return other > one || other != other ? other : one;
#endif
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) rows(POINTERS Walk walk) {
    __shared__ Real totals[THREADS];
    const int thread = threadIdx.x, group = 1 << walk.group_bits, slots = 1 << walk.slot_bits;
    const int member = walk.is_by_column ? thread >> walk.slot_bits : thread & (group - 1);
    const int slot = walk.is_by_column ? thread & (slots - 1) : thread >> walk.group_bits;
    const int distance = walk.is_by_column ? slots : 1;

    // Gives every thread of a group the whole of their parts.
    auto gathered = [&](auto kind, Real total) {
        if (group == 1) return total;
#ifdef __CUDACC_RTC__
        if (!walk.is_by_column) {  // a warp needs no barriers
            auto among = [&](int count) {
#pragma unroll
                for (int half = 16; half; half /= 2)
                    if (half < count) total = kind.of(total, __shfl_xor_sync(~0u, total, half));
                return total;
            };
            among(group);
            if (group <= 32) return total;
            __syncthreads();
            if (thread % 32 == 0) totals[thread / 32] = total;
            __syncthreads();
            total = totals[(thread - member) / 32 + (thread & (group / 32 - 1))];
            return among(group / 32);
        }
#endif
        __syncthreads();
        totals[thread] = total;
        __syncthreads();
        for (int half = group / 2; half; half /= 2) {
            if (member < half) totals[thread] = kind.of(totals[thread], totals[thread + half * distance]);
            __syncthreads();
        }
        return totals[thread - member * distance];
    };

    const Index tasks = walk.rows.size * walk.chunks, step = group * WIDTH;
    // Threads past the last row stay in the loop, as all must reach the barriers.
    for (Index first = Index(blockIdx.x) * slots; first < tasks; first += Index(gridDim.x) * slots) {
        const Index chunk = (first + slot) / walk.rows, row = first + slot - chunk * Index(walk.rows.size);
        const bool is_leader = first + slot < tasks && member == 0;
        const Index next = (chunk + 1) * Index(walk.chunk_length);
        const Index begin = next - Index(walk.chunk_length) + member * WIDTH;
        Offset at[ARRAYS] = {};
        advance<RANK>(at, walk.kept, walk.kept.rank, row);
        ROW_VALUES

        // A ragged row starts within a pack. Its places count from that pack's start, and the packs
        // at its ends are moved lane by lane.
        const Index skipped = IS_RAGGED ? at[0] % WIDTH : 0, last = skipped + Index(walk.length);
        const Index end = first + slot >= tasks ? 0 : next < last ? next : last;
        for (int array = 0; array < ARRAYS; array++) at[array] -= walk.reduced.strides[array][0] ? skipped : 0;
        auto has = [&](Index place) { return !IS_RAGGED || place - skipped < Index(walk.length); };
        auto load = [&](auto pack, const auto* elements, Index start) {
            if (has(start) && has(start + WIDTH - 1)) return *reinterpret_cast<const decltype(pack)*>(elements);
            LANES if (has(start + lane)) pack.lanes[lane] = elements[lane];
            return pack;
        };
        auto store = [&](auto* elements, Index start, auto formula) {
            if (has(start) && has(start + WIDTH - 1)) return write(elements, formula);
            LANES if (has(start + lane)) elements[lane] = formula(lane);
        };

        auto ahead_of = [&](Index base, auto visit) {
#pragma unroll
            for (int ahead = 0; ahead < DEPTH; ahead++) {
                const Index start = base + ahead * step;
                Offset here[ARRAYS];
                for (int array = 0; array < ARRAYS; array++) here[array] = at[array];
                advance<REDUCED_RANK>(here, walk.reduced, REDUCED_RANK, start / WIDTH);
                if (start < end) visit(ahead, here, start);
            }
        };
        // Several items are read before any is used, to keep memory busy.
        auto read_into = [&](Item* items, Index base) {
            ahead_of(base, [&](int ahead, const Offset* at, Index start) { items[ahead] = Item{ITEM_VALUES}; });
        };
        // A row that fits in its group's registers is read once, for all passes.
        Item held[DEPTH] = {};
        if (IS_HELD) read_into(held, begin);
        auto each = [&](auto visit) {
            for (Index base = begin; base < end; base += DEPTH * step) {
                Item items[DEPTH] = {};
                read_into(items, base);
                ahead_of(base, [&](int ahead, const Offset* at, Index start) {
                    visit(held[ahead], items[ahead], at, start);
                });
                if (IS_HELD) break;
            }
        };
#define EACH(...) each([&](const Item& held, const Item& item, const Offset* at, Index start) { __VA_ARGS__ });
#define OWN_LANES(...) \
    if (has(start) && has(start + WIDTH - 1)) LANES { __VA_ARGS__ } \
    else LANES if (has(start + lane)) { __VA_ARGS__ }
        BODY
    }
}
