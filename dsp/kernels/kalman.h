// The per-bin arithmetic of the partitioned Kalman filter.
#pragma once

#include "dsp/base/observation.h"

// A correction moves the weights of this many outputs itself.
enum { GJ_KERNEL_OUTPUTS = 2 };

// Running sums of the error times the reference.
struct gj_correlation {
    struct gj_spectrum product;
    float *chance; // the power that `product` would have if the two were unrelated
    float *energy; // of the reference

    // The outputs.
    float *excess, *scale; // excess / scale estimates the power of the weights' error
    float *surprise;       // |product|² / chance
};

// One partition of the filters from one input.
struct gj_kalman_state {
    const struct gj_spectrum *weights; // for each output
    int outputs;
    float *covariance;  // the variance of each weight's error
    const float *prior; // by bin, times `share`
    float share;
    size_t bins;
    struct gj_spectrum gain; // the correction leaves the Kalman gain here, for further outputs
};

// How the error covariance changes in a hop.
struct gj_kalman_rates {
    float learned; // the share of the textbook's fall that it takes
    float growth;  // exponential forgetting: 1 / lambda
    float wander;  // process noise, as a share of the weight's own power
};

struct gj_kalman_news {
    struct gj_spectrum error[GJ_KERNEL_OUTPUTS];
    const float *inverse;       // step size over the innovation's expected power
    const float *process_noise; // as a share of the prior
    struct gj_kalman_rates rates;
};

struct gj_kalman_kernels {
    GJ_REALTIME void (*correlate)(const struct gj_correlation *correlation,
                                  const struct gj_observation *observation,
                                  struct gj_spectrum reference, size_t count);
    // For each output: totals += weights * frame
    GJ_REALTIME void (*filter)(const struct gj_spectrum *totals, const struct gj_spectrum *weights,
                               int outputs, struct gj_spectrum frame, size_t count);
    // expected += covariance * |reference|²
    GJ_REALTIME void (*expect)(float *expected, const float *covariance,
                               struct gj_spectrum reference, size_t count);
    // expected = mu / (margin * expected + variance)
    GJ_REALTIME void (*invert)(float *expected, const float *variance, float margin, float mu,
                               size_t count);
    // The measurement update, and the process noise of one hop.
    GJ_REALTIME void (*correct)(const struct gj_kalman_state *state,
                                const struct gj_kalman_news *news, struct gj_spectrum reference);
    // The same two for a partition of two inputs. `cross` is the covariance of the
    // first input's error with the second's.
    GJ_REALTIME void (*expect_pair)(float *expected, const struct gj_kalman_state states[2],
                                    struct gj_spectrum cross,
                                    const struct gj_spectrum references[2]);
    GJ_REALTIME void (*correct_pair)(const struct gj_kalman_state states[2],
                                     struct gj_spectrum cross, const struct gj_kalman_news *news,
                                     const struct gj_spectrum references[2]);
    // w = a w, P = a² P + (1 - a²) prior
    GJ_REALTIME void (*predict)(const struct gj_kalman_state *state, const float *transition);
};

GJ_DECLARE_KERNELS(gj_kalman_kernels)
