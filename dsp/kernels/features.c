#include "dsp/kernels/features.h"

#include "dsp/kernels/elementary.h"
#include "dsp/kernels/vector.h"

GJ_REALTIME static void gather(float *bands, const float *bins, const struct gj_band_span *spans,
                               const float *weights, size_t n_bands)
{
    for (size_t band = 0; band < n_bands; band++) {
        const float *from = bins + spans[band].first;
        vfloat total = {0};
        for (size_t k = 0; k < spans[band].count; k += FLOAT_LANES)
            total += load(weights + k) * load(from + k);
        bands[band] = sum_lanes(total);
        weights += (spans[band].count + GJ_BAND_STEP - 1) / GJ_BAND_STEP * GJ_BAND_STEP;
    }
}

GJ_REALTIME static void logarithm(float *to, const float *from, float floor, float scale,
                                  size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        to[k] = scale * quick_log(from[k] + floor);
}

GJ_REALTIME static void cross(struct gj_spectrum to, struct gj_spectrum a, struct gj_spectrum b,
                              size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        to.re[k] = a.re[k] * b.re[k] + a.im[k] * b.im[k];
        to.im[k] = a.im[k] * b.re[k] - a.re[k] * b.im[k];
    }
}

GJ_REALTIME static void cosine(float *to, float first, float step, size_t count)
{
#pragma omp simd
    for (int k = 0; k < (int)count; k++)
        to[k] = cosine_of_turns(first + (float)k * step);
}

GJ_REALTIME static void fourth_root(float *to, const float *from, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        to[k] = sqrtf(sqrtf(from[k]));
}

GJ_REALTIME static void contrast(float *to, const float *a, const float *b, float limit,
                                 size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        to[k] = gj_clip(a[k] - b[k], -limit, limit);
}

const struct gj_feature_kernels GJ_FOR_ISA(gj_feature_kernels) = {gather, logarithm,   cross,
                                                                  cosine, fourth_root, contrast};
