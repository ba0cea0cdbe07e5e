// The per-bin arithmetic of the spectral filter's Kalman update.
#pragma once

#include "dsp/base/observation.h"

// Running sums of the error times the reference.
struct gj_correlation {
    struct gj_spectrum product;
    float *chance; // the power that `product` would have if the two were unrelated
    float *energy; // of the reference

    // The outputs.
    float *excess, *scale; // excess / scale estimates the power of the weights' error
    float *surprise;       // |product|² / chance
};

// One partition of the filter.
struct gj_partition {
    struct gj_spectrum weights;
    float *covariance; // the variance of each weight
};

struct gj_kalman_step {
    struct gj_spectrum error;
    const float *inverse; // step size over the error's expected power
    const float *drift;   // added to the error covariance, times `prior`
    const float *prior;   // by bin, times `share`
    float share;
    float growth; // of the error covariance: 1 / lambda
};

struct gj_kalman_kernels {
    void (*correlate)(const struct gj_correlation *correlation,
                      const struct gj_observation *observation, struct gj_spectrum reference,
                      size_t count);
    // expected += covariance * |reference|²
    void (*expect)(float *expected, const float *covariance, struct gj_spectrum reference,
                   size_t count);
    // expected = mu / (margin * expected + variance)
    void (*invert)(float *expected, const float *variance, float margin, float mu, size_t count);
    void (*update)(const struct gj_partition *partition, const struct gj_kalman_step *step,
                   struct gj_spectrum reference, size_t count);
};

GJ_DECLARE_KERNELS(gj_kalman_kernels)
