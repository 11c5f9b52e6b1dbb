// Copies between any two layouts. Where the target is the larger, the rest of it gets zeros.
// The compiler is given the macros. An element is PARTS integers, whatever it means.

using Part = unsigned PART;
using Index = unsigned INDEX;

struct alignas(ALIGNMENT) Element {
    Part parts[PARTS];
};

// The innermost axis comes first. Strides count elements.
struct Walk {
    long long count, rank, source_offset;
    long long sizes[RANK], source_sizes[RANK], target_strides[RANK], source_strides[RANK];
    unsigned long long flipped_bits[2];  // of each part: its sign, to negate or conjugate
};

extern "C" __global__ void copy(Element* target, const Element* source, Walk walk) {
    Index step = Index(gridDim.x) * blockDim.x;
    for (Index at = Index(blockIdx.x) * blockDim.x + threadIdx.x; at < walk.count; at += step) {
        long long to = 0, from = walk.source_offset;
        bool is_inside = true;
        Index rest = at;
#pragma unroll
        for (int axis = 0; axis < RANK; axis++) {
            if (axis == walk.rank) break;
            Index outer = axis + 1 < walk.rank ? rest / Index(walk.sizes[axis]) : 0;
            long long index = rest - outer * Index(walk.sizes[axis]);
            to += index * walk.target_strides[axis];
            from += index * walk.source_strides[axis];
            is_inside &= index < walk.source_sizes[axis];
            rest = outer;
        }
        Element element = {};
        if (is_inside) {
            element = source[from];
            for (int part = 0; part < PARTS; part++) element.parts[part] ^= walk.flipped_bits[part];
        }
        target[to] = element;
    }
}
