// Estimates the process noise, which says that the path has changed. While the weights are right,
// the error has nothing in common with the reference; what it does have says, band by band, how
// wrong they are. That lets the filter keep a long memory and still follow a change at once.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/grid.h"
#include "dsp/base/realtime.h"
#include "dsp/kernels/kalman.h"

// The shares of the weights' estimated error that are added to the covariance in a hop.
struct gj_alertness {
    float local;
    float common; // more, as far as the whole speech band agrees that something has changed
};

struct gj_process_noise {
    const struct gj_kalman_kernels *kernels;
    const struct gj_bin_kernels *bin_kernels;
    struct gj_grid grid;
    struct gj_alertness alertness;
    struct gj_correlation correlation;
    float *drift; // the result: by bin, the error covariance to add to the weights
};

void gj_process_noise_init(struct gj_process_noise *noise, struct gj_arena *arena,
                           const struct gj_grid *grid, struct gj_alertness alertness);

GJ_REALTIME void gj_process_noise_estimate(struct gj_process_noise *noise,
                                           const struct gj_observation *observation,
                                           struct gj_spectrum reference);
