#include "dsp/kernels/array.h"

#include "dsp/kernels/vector.h"

#include <math.h>

GJ_REALTIME static float dot(const float *a, const float *b, size_t count)
{
    vfloat even = {0}, odd = {0};
    size_t i = 0;
    for (; i + 2 * FLOAT_LANES <= count; i += 2 * FLOAT_LANES) {
        even += load(a + i) * load(b + i);
        odd += load(a + i + FLOAT_LANES) * load(b + i + FLOAT_LANES);
    }
    if (i + FLOAT_LANES <= count) {
        even += load(a + i) * load(b + i);
        i += FLOAT_LANES;
    }
    float sum = sum_lanes(even + odd);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

GJ_REALTIME static float peak(const float *samples, size_t count)
{
    vfloat lanes = {0};
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
        lanes = vmax(vabs(load(samples + i)), lanes);
    float most = 0;
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        most = lanes[lane] > most ? lanes[lane] : most;
    for (; i < count; i++)
        most = fabsf(samples[i]) > most ? fabsf(samples[i]) : most;
    return most;
}

GJ_REALTIME static void multiply(float *to, const float *a, const float *b, size_t count)
{
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
        store(to + i, load(a + i) * load(b + i));
    for (; i < count; i++)
        to[i] = a[i] * b[i];
}

GJ_REALTIME static void scale(float *to, const float *from, float gain, size_t count)
{
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
        store(to + i, gain * load(from + i));
    for (; i < count; i++)
        to[i] = gain * from[i];
}

GJ_REALTIME static void add_scaled(float *to, const float *from, float gain, size_t count)
{
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
        store(to + i, load(to + i) + gain * load(from + i));
    for (; i < count; i++)
        to[i] = to[i] + gain * from[i]; // in the same order, so that it is fused alike
}

const struct gj_array_kernels GJ_FOR_ISA(gj_array_kernels) = {dot, peak, multiply, scale,
                                                              add_scaled};
