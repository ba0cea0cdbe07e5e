// From bins to bands, and the arithmetic of the network's inputs.
#pragma once

#include "dsp/kernels/bins.h"

// A band's weights are padded with zeros to a multiple of this.
enum { GJ_BAND_STEP = 16 };

struct gj_band_span {
    size_t first, count; // bins
};

struct gj_feature_kernels {
    // Weighted sums of bins. Each band's weights follow those of the one before.
    GJ_REALTIME void (*gather)(float *bands, const float *bins, const struct gj_band_span *spans,
                               const float *weights, size_t n_bands);
    // to = scale * ln(from + floor), where the floor is positive.
    GJ_REALTIME void (*logarithm)(float *to, const float *from, float floor, float scale,
                                  size_t count);
    // to = a times the conjugate of b
    GJ_REALTIME void (*cross)(struct gj_spectrum to, struct gj_spectrum a, struct gj_spectrum b,
                              size_t count);
    // to[k] = cos(2 pi (first + k * step))
    GJ_REALTIME void (*cosine)(float *to, float first, float step, size_t count);
    GJ_REALTIME void (*fourth_root)(float *to, const float *from, size_t count);
    // to = a - b, within ±limit
    GJ_REALTIME void (*contrast)(float *to, const float *a, const float *b, float limit,
                                 size_t count);
};

GJ_DECLARE_KERNELS(gj_feature_kernels)
