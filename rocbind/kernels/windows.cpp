// Pools windows of volumes, or gathers the gradient of that. Each thread computes one element, or
// that of WIDTH neighbouring channels. The compiler is given the macros.

// Sizes and strides are those of (batch, channels, depth, height, width), of which the last RANK
// are pooled. Channels are counted in packs. Adaptive windows are spread evenly over the input.
struct Walk {
    long long count, is_channels_last, divisor, counts_padding;
    Divisor input[5], output[5], stride[3];
    long long window[3], padding[3], dilation[3], strides[3][5];
};

using Place = INDEX;

struct Span {
    Place first, end, counted;
};

// The part of the input that a window covers along one axis.
__device__ inline Span span_of(const Walk& walk, int axis, Place place) {
    if (axis < 3 - RANK) return {0, 1, 1};
    Place size = walk.input[2 + axis].size, padding = walk.padding[axis];
    if (IS_ADAPTIVE) {
        const Divisor& windows = walk.output[2 + axis];
        Place first = Index(place * size) / windows;
        Place end = Index((place + 1) * size + Place(windows.size) - 1) / windows;
        return {first, end, end - first};
    }
    Place step = walk.dilation[axis], first = place * Place(walk.stride[axis].size) - padding;
    Place end = first + Place(walk.window[axis] - 1) * step + 1;
    Place padded = (end < size + padding ? end : size + padding) - first;
    if (first < 0) first = step == 1 ? 0 : first + (step - 1 - first) / step * step;
    if (end > size) end = size;
    return {first, end, walk.counts_padding ? padded : end - first};
}

// The windows that may cover a place of the input along one axis.
__device__ inline Span windows_at(const Walk& walk, int axis, Place place) {
    if (axis < 3 - RANK) return {0, 1, 1};
    Place windows = walk.output[2 + axis].size;
    if (IS_ADAPTIVE) {
        const Divisor& size = walk.input[2 + axis];
        return {Place(Index(place * windows) / size), Place(Index((place + 1) * windows + Place(size.size) - 1) / size)};
    }
    const Divisor& stride = walk.stride[axis];
    Place last = place + Place(walk.padding[axis]), first = last - Place((walk.window[axis] - 1) * walk.dilation[axis]);
    Place end = Index(last) / stride + 1;
    return {first > 0 ? Place(Index(first + Place(stride.size) - 1) / stride) : 0, end < windows ? end : windows};
}

__device__ inline Place offset(const long long* strides, const Place* at) {
    Place found = 0;
#pragma unroll
    for (int axis = 0; axis < 5; axis++) found += at[axis] * Place(strides[axis]);
    return found;
}

extern "C" __global__ void windows(TARGET* target, const SOURCE* source, INDICES Walk walk) {
    Index step = Index(gridDim.x) * blockDim.x;
    for (Index item = Index(blockIdx.x) * blockDim.x + threadIdx.x; item < walk.count; item += step) {
        Place own[5] = {};
        Index rest = item;
        auto take = [&](int axis) {
            const Divisor size = IS_BACKWARD ? walk.input[axis] : walk.output[axis];
            const Index outer = rest / size;
            own[axis] = rest - outer * Index(size.size), rest = outer;
        };
        if (walk.is_channels_last) take(1);
#pragma unroll
        for (int axis = 4; axis > 4 - RANK; axis--) take(axis);
        if (!walk.is_channels_last) take(1);
        own[0] = rest, own[1] *= WIDTH;

        Span spans[3];
        Place steps[3], at[5] = {own[0], own[1]};
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            spans[axis] = IS_BACKWARD ? windows_at(walk, axis, own[2 + axis]) : span_of(walk, axis, own[2 + axis]);
            steps[axis] = IS_BACKWARD || axis < 3 - RANK ? 1 : walk.dilation[axis];
        }
        auto flat = [&](const Place* place) {
            return (place[2] * Place(walk.input[3].size) + place[3]) * Place(walk.input[4].size) + place[4];
        };
        auto divisor = [&](const Place* window) {
            Real counted = 1;
#pragma unroll
            for (int axis = 0; axis < 3; axis++) counted *= span_of(walk, axis, window[2 + axis]).counted;
            return walk.divisor ? Real(walk.divisor) : counted;
        };
        Real results[WIDTH];
        Place chosen[WIDTH];
        LANES results[lane] = IS_MAX && !IS_BACKWARD ? -infinity() : 0, chosen[lane] = -1;
        for (at[2] = spans[0].first; at[2] < spans[0].end; at[2] += steps[0])
            for (at[3] = spans[1].first; at[3] < spans[1].end; at[3] += steps[1])
                for (at[4] = spans[2].first; at[4] < spans[2].end; at[4] += steps[2]) {
                    const auto values = pack_at<WIDTH>(source + offset(walk.strides[1], at));
#if IS_MAX && IS_BACKWARD
                    const auto winners = pack_at<WIDTH>(indices + offset(walk.strides[2], at));
                    LANES if (winners.lanes[lane] == flat(own)) results[lane] += Real(values.lanes[lane]);
#elif IS_MAX
                    LANES {
                        const Real value = values.lanes[lane];
                        if (value > results[lane] || value != value || chosen[lane] < 0)
                            results[lane] = value, chosen[lane] = flat(at);
                    }
#else
                    const Real share = IS_BACKWARD ? 1 / divisor(at) : 1;
                    LANES results[lane] += Real(values.lanes[lane]) * share;
#endif
                }
        const Real counted = IS_MAX || IS_BACKWARD ? 1 : divisor(own);
        write(target + offset(walk.strides[0], own), [&](int lane) { return results[lane] / counted; });
#if HAS_INDICES && !IS_BACKWARD
        write(indices + offset(walk.strides[2], own), [&](int lane) { return chosen[lane]; });
#endif
    }
}
