// Loops over a filter's taps. Every array may be read for one vector past its end, as arrays from
// an arena may. Weights come from an arena, and what follows them stays zero.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/kernels/isa.h"

#include <stdbool.h>
#include <stddef.h>

// LMS and NLMS over `count` samples: w += step * error * x, divided for NLMS by x'x + softening.
// The rule sees x and the error times the sample's gain.
struct gj_descent {
    float *weights;
    size_t n_features;
    size_t count;
    const float *features; // of the first sample
    size_t stride;         // from one sample's features to the next's
    const float *target;
    const float *gain; // for each sample
    float step;
    bool normalise;
    float softening;
};

// One output of a resampler is the product of a row of `table` with the input at some offset.
struct gj_phase {
    int row;
    int offset;
};

enum { GJ_DESCENT_PRODUCTS = 4 }; // multiply-adds for each weight and sample

enum { GJ_TAPS_ALIGN = 16 }; // floats in the widest vector

struct gj_taps_kernels {
    GJ_REALTIME float (*dot)(const float *weights, const float *x, size_t count);
    // weights += scale * x
    GJ_REALTIME void (*add_scaled)(float *weights, const float *x, size_t count, float scale);
    // to = scale * x in each of `n_rows` rows, which may write one vector past each row's end.
    // Without `scales` it copies.
    GJ_REALTIME void (*scale_rows)(float *to, size_t to_stride, const float *x, size_t x_stride,
                                   size_t count, const float *scales, size_t n_rows);
    // Writes the a priori estimates.
    GJ_REALTIME void (*descend)(const struct gj_descent *descent, float *estimate);
    // Rows of `table` are `width` long, a multiple of GJ_TAPS_ALIGN.
    GJ_REALTIME void (*resample)(float *out, const struct gj_phase *phases, size_t count,
                                 const float *in, const float *table, size_t width);
};

GJ_DECLARE_KERNELS(gj_taps_kernels)
