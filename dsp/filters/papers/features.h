// The features of `fir` and `volterra` (thesis eq. 5.5), in this order: the window itself, oldest
// first; the constant; products of two samples; products of three.
#pragma once

#include "dsp/filters/adapter/model.h"
#include "dsp/kernels/taps.h"

enum { GJ_MAX_DEGREE = 3, GJ_FEATURE_ROWS = 64 };

struct gj_feature_group {
    size_t first, count;
};

struct gj_features {
    const struct gj_taps_kernels *kernels;
    size_t taps;
    size_t first_factor, n_factors; // the part of the window that products are made of
    size_t count;
    struct gj_feature_group by_degree[GJ_MAX_DEGREE + 1];
    size_t stride; // between samples; 1 if the window is all there is
    float *rows[GJ_MAX_PATHS];
};

// Only the counts, for a window of `taps`. The tuning's own taps are the factors.
struct gj_features gj_features_shape(const struct gj_filter *filter, const struct gj_tuning *tuning,
                                     size_t taps);

void gj_features_init(struct gj_features *features, const struct gj_model_setup *setup,
                      struct gj_arena *arena);

// The features of up to GJ_FEATURE_ROWS samples, valid until the next call for this path. They are
// those of the window times the gain, divided by the gain again: so they estimate the primary as it
// is, and a linear filter needs no copy.
GJ_REALTIME const float *gj_features_expand(const struct gj_features *features, int path,
                                            const float *window, const float *gain, size_t count);
