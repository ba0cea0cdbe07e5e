#include "dsp/kernels/taps.h"

#include "dsp/kernels/shared.h"

// The start of the last vector of `count` values, which may be a partial one.
INLINE size_t last_vector(size_t count)
{
    return (count - 1) / FLOAT_LANES * FLOAT_LANES;
}

GJ_REALTIME static float dot(const float *weights, const float *x, size_t count)
{
    const size_t last = last_vector(count);
    vfloat even = load(weights + last) * load_first(x + last, count - last), odd = {0};
    size_t i = 0;
    for (; i + FLOAT_LANES < last; i += 2 * FLOAT_LANES) {
        odd += load(weights + i) * load(x + i);
        even += load(weights + i + FLOAT_LANES) * load(x + i + FLOAT_LANES);
    }
    if (i < last)
        odd += load(weights + i) * load(x + i);
    return sum_lanes(even + odd);
}

GJ_REALTIME static void add_scaled(float *weights, const float *x, size_t count, float scale)
{
    const size_t last = last_vector(count);
    for (size_t i = 0; i < last; i += FLOAT_LANES)
        store(weights + i, load(weights + i) + scale * load(x + i));
    store(weights + last, load(weights + last) + scale * load_first(x + last, count - last));
}

GJ_REALTIME static void scale_rows(float *to, size_t to_stride, const float *x, size_t x_stride,
                                   size_t count, const float *scales, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++, to += to_stride, x += x_stride) {
        const float scale = scales ? scales[row] : 1;
        for (size_t i = 0; i < count; i += FLOAT_LANES)
            store(to + i, scale * load(x + i));
    }
}

struct products {
    vfloat estimate, overlap, energy;
};

INLINE void take_vector(struct products *sums, float *weights, float owed, vfloat older,
                        vfloat previous, vfloat x)
{
    const vfloat updated = load(weights) + owed * older;
    store(weights, updated);
    sums->estimate += updated * x;
    sums->overlap += previous * x;
    sums->energy += x * x;
}

// The weights run two updates behind. Each pass pays the older one, and the newer is added to the
// estimate as a multiple of the overlap of two samples' features. So no pass waits for the error
// of the one before it.
GJ_REALTIME static void descend(const struct gj_descent *descent, float *estimate)
{
    float *const weights = descent->weights;
    const size_t n = descent->n_features, last = last_vector(n);
    const float *older = descent->features, *previous = older, *x = older;
    float owed_older = 0, owed_previous = 0;
    for (size_t s = 0; s < descent->count; s++) {
        struct products even = {0}, odd = {0};
        size_t i = 0;
        for (; i + FLOAT_LANES < last; i += 2 * FLOAT_LANES) {
            const size_t j = i + FLOAT_LANES;
            take_vector(&even, weights + i, owed_older, load(older + i), load(previous + i),
                        load(x + i));
            take_vector(&odd, weights + j, owed_older, load(older + j), load(previous + j),
                        load(x + j));
        }
        if (i < last)
            take_vector(&even, weights + i, owed_older, load(older + i), load(previous + i),
                        load(x + i));
        take_vector(&odd, weights + last, owed_older, load_first(older + last, n - last),
                    load_first(previous + last, n - last), load_first(x + last, n - last));

        const float power_gain = descent->gain[s] * descent->gain[s];
        float step = descent->step * power_gain;
        if (descent->normalise)
            step /= power_gain * sum_lanes(even.energy + odd.energy) + descent->softening;
        const float y = sum_lanes(even.estimate + odd.estimate) +
                        owed_previous * sum_lanes(even.overlap + odd.overlap);
        estimate[s] = y;
        owed_older = owed_previous;
        owed_previous = step * (descent->target[s] - y);
        older = previous;
        previous = x;
        x += descent->stride;
    }
    add_scaled(weights, older, n, owed_older);
    add_scaled(weights, previous, n, owed_previous);
}

GJ_REALTIME static void resample(float *out, const struct gj_phase *phases, size_t count,
                                 const float *in, const float *table, size_t width)
{
    for (size_t s = 0; s < count; s++) {
        const float *const row = table + phases[s].row * width, *const x = in + phases[s].offset;
        vfloat sum = {0};
        for (size_t i = 0; i < width; i += FLOAT_LANES)
            sum += load(row + i) * load(x + i);
        out[s] = sum_lanes(sum);
    }
}

const struct gj_taps_kernels GJ_FOR_ISA(gj_taps_kernels) = {dot, add_scaled, scale_rows, descend,
                                                            resample};
