// The per-bin arithmetic of the spectral filter's Kalman update.
#pragma once

#include "dsp/kernels/bins.h"

// One frame's error, as the update needs it.
struct gj_innovation {
    struct gj_spectrum error; // the voice, less what the canceller is meant to leave
    float *mean, *recent;     // powers of the voice
    float *variance;          // of all in the error that the weights cannot explain
};

struct gj_innovation_frame {
    struct gj_spectrum voice, sum;
    const float *voice_power, *talker_power, *restraint;
};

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
    float *doubt; // the variance of each weight
};

struct gj_kalman_step {
    struct gj_spectrum error;
    const float *inverse; // step size over the error's expected power
    const float *drift;   // added to the doubt, times `prior`
    const float *prior;   // by bin, times `share`
    float share;
    float growth; // of the doubt: 1 / lambda
};

struct gj_kalman_kernels {
    void (*innovate)(const struct gj_innovation *innovation,
                     const struct gj_innovation_frame *frame, size_t count);
    void (*correlate)(const struct gj_correlation *correlation,
                      const struct gj_innovation *innovation, struct gj_spectrum reference,
                      float trust, size_t count);
    // expected += doubt * |reference|²
    void (*expect)(float *expected, const float *doubt, struct gj_spectrum reference, size_t count);
    // expected = mu / (margin * expected + variance)
    void (*invert)(float *expected, const float *variance, float margin, float mu, size_t count);
    void (*update)(const struct gj_partition *partition, const struct gj_kalman_step *step,
                   struct gj_spectrum reference, size_t count);
};

GJ_DECLARE_KERNELS(gj_kalman_kernels)
