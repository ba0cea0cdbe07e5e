// Kernels over the bins of a spectrum. Arrays that are written overlap no others.
#pragma once

#include "dsp/kernels/isa.h"

#include <stddef.h>

// Added to a power before dividing by it: about 200 dB below a full-scale tone.
#define GJ_TINY_POWER 1e-20F

// Bins are pooled in overlapping triangular bands, whose centres lie this far apart.
enum { GJ_POOL_BINS = 16 };

// Real and imaginary parts apart, which is what vectors need.
struct gj_spectrum {
    float *re, *im;
};

struct gj_bin_kernels {
    // From and to FFTW's pairs.
    GJ_REALTIME void (*split)(struct gj_spectrum to, const float *pairs, size_t count);
    GJ_REALTIME void (*merge)(float *pairs, struct gj_spectrum from, size_t count);
    // Between the spectrum of a real signal and the complex one, `half` long, of its even and odd
    // samples: to = scale * (a + turn * b), where a and b are from[k] plus and minus conj(from[half
    // - k]).
    GJ_REALTIME void (*untangle)(struct gj_spectrum to, struct gj_spectrum from,
                                 struct gj_spectrum turn, float scale, size_t half, size_t count);
    GJ_REALTIME void (*power)(float *to, struct gj_spectrum from, size_t count);
    // Weights of 1/4, 1/2 and 1/4; the two end values stay.
    GJ_REALTIME void (*smooth)(float *to, const float *from, size_t count);
    // average += rate * (news - average)
    GJ_REALTIME void (*follow)(float *average, const float *news, float rate, size_t count);
    // The count / GJ_POOL_BINS + 1 weighted sums, and the straight lines between them.
    GJ_REALTIME void (*pool)(float *pools, const float *bins, size_t count);
    GJ_REALTIME void (*spread)(float *bins, const float *pools, size_t count);
    // to += a * b
    GJ_REALTIME void (*add_product)(struct gj_spectrum to, struct gj_spectrum a,
                                    struct gj_spectrum b, size_t count);
    // In place, to 1 part in 10^4 while the magnitude of the exponent is under 12.
    GJ_REALTIME void (*exponential)(struct gj_spectrum values, size_t count);
};

GJ_DECLARE_KERNELS(gj_bin_kernels)
