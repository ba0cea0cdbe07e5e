#include "dsp/kernels/bins.h"

#include "dsp/kernels/vector.h"

GJ_REALTIME static void split(struct gj_spectrum to, const float *pairs, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        to.re[k] = pairs[2 * k];
        to.im[k] = pairs[2 * k + 1];
    }
}

GJ_REALTIME static void merge(float *pairs, struct gj_spectrum from, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        pairs[2 * k] = from.re[k];
        pairs[2 * k + 1] = from.im[k];
    }
}

GJ_REALTIME static void untangle(struct gj_spectrum to, struct gj_spectrum from,
                                 struct gj_spectrum turn, float scale, size_t half, size_t count)
{
    const float *mirror_re = from.re + half, *mirror_im = from.im + half;
#pragma omp simd
    for (ptrdiff_t k = 0; k < (ptrdiff_t)count; k++) {
        const float a_re = from.re[k] + mirror_re[-k], a_im = from.im[k] - mirror_im[-k];
        const float b_re = from.re[k] - mirror_re[-k], b_im = from.im[k] + mirror_im[-k];
        const float turn_re = turn.re[k], turn_im = turn.im[k];
        to.re[k] = scale * (a_re + turn_re * b_re - turn_im * b_im);
        to.im[k] = scale * (a_im + turn_re * b_im + turn_im * b_re);
    }
}

GJ_REALTIME static void power(float *to, struct gj_spectrum from, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        to[k] = from.re[k] * from.re[k] + from.im[k] * from.im[k];
}

GJ_REALTIME static void smooth(float *to, const float *from, size_t count)
{
#pragma omp simd
    for (size_t k = 1; k < count - 1; k++)
        to[k] = 0.5F * from[k] + 0.25F * (from[k - 1] + from[k + 1]);
    to[0] = from[0];
    to[count - 1] = from[count - 1];
}

GJ_REALTIME static void follow(float *average, const float *news, float rate, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        average[k] += rate * (news[k] - average[k]);
}

static const float slope[GJ_POOL_BINS] = {
    0 / 16.F, 1 / 16.F, 2 / 16.F,  3 / 16.F,  4 / 16.F,  5 / 16.F,  6 / 16.F,  7 / 16.F,
    8 / 16.F, 9 / 16.F, 10 / 16.F, 11 / 16.F, 12 / 16.F, 13 / 16.F, 14 / 16.F, 15 / 16.F};

GJ_REALTIME static void pool(float *pools, const float *bins, size_t count)
{
    vfloat total = {0};
    for (size_t k = 0; k < count; k += GJ_POOL_BINS) {
        vfloat next = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < GJ_POOL_BINS; i += FLOAT_LANES) {
            next += load(slope + i) * load(bins + k + i);
            total += (1 - load(slope + i)) * load(bins + k + i);
        }
        *pools++ = sum_lanes(total);
        total = next;
    }
    *pools = sum_lanes(total);
}

GJ_REALTIME static void spread(float *bins, const float *pools, size_t count)
{
    for (size_t k = 0; k < count; k += GJ_POOL_BINS, pools++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < GJ_POOL_BINS; i += FLOAT_LANES)
            store(bins + k + i, pools[0] + load(slope + i) * (pools[1] - pools[0]));
    }
}

GJ_REALTIME static void add_product(struct gj_spectrum to, struct gj_spectrum a,
                                    struct gj_spectrum b, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float a_re = a.re[k], a_im = a.im[k], b_re = b.re[k], b_im = b.im[k];
        to.re[k] += a_re * b_re - a_im * b_im;
        to.im[k] += a_re * b_im + a_im * b_re;
    }
}

// A short series for exp(z / 64), squared six times.
GJ_REALTIME static void exponential(struct gj_spectrum values, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float z_re = values.re[k] / 64, z_im = values.im[k] / 64;
        float re = 1, im = 0;
#pragma GCC unroll 5
        for (int term = 5; term > 0; term--) {
            const float next_re = 1 + (re * z_re - im * z_im) * (1 / (float)term);
            im = (re * z_im + im * z_re) * (1 / (float)term);
            re = next_re;
        }
#pragma GCC unroll 6
        for (int i = 0; i < 6; i++) {
            const float next_re = re * re - im * im;
            im = 2 * re * im;
            re = next_re;
        }
        values.re[k] = re;
        values.im[k] = im;
    }
}

const struct gj_bin_kernels GJ_FOR_ISA(gj_bin_kernels) = {
    split, merge, untangle, power, smooth, follow, pool, spread, add_product, exponential,
};
