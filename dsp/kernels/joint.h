// The Kalman filter's arithmetic for one partition with several inputs, whose weights' errors have
// a full covariance in each bin.
#pragma once

#include "dsp/kernels/kalman.h"

enum { GJ_MOST_JOINT_INPUTS = 7 };

struct gj_joint_state {
    int inputs;
    size_t bins; // a multiple of 16
    struct gj_spectrum weights[GJ_MOST_JOINT_INPUTS];
    // In a layout of the kernels' own. All zeros are no covariance.
    float *covariance;  // inputs² for each bin
    float *gains;       // 2 * inputs for each bin, from `expect` to `correct`
    const float *prior; // by bin, times `share`
    float share;
};

struct gj_joint_kernels {
    // expected += x* P x
    GJ_REALTIME void (*expect)(float *expected, const struct gj_joint_state *state,
                               const struct gj_spectrum *references);
    // The measurement update, and the process noise of one hop.
    GJ_REALTIME void (*correct)(const struct gj_joint_state *state, struct gj_spectrum error,
                                const float *inverse, const float *process_noise, float growth);
    // w = a w, P = a² P + (1 - a²) prior
    GJ_REALTIME void (*predict)(const struct gj_joint_state *state, const float *transition);
};

GJ_DECLARE_KERNELS(gj_joint_kernels)
