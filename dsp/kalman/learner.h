// Solves the normal equations of a partitioned filter, with forgetting, as a Kalman filter for each
// bin of each partition.
//
// Each frame counts by the inverse of the voice's power in that bin. That is the maximum-likelihood
// rule for a speech-like output: it learns in the talker's gaps, band by band. The error is the
// true output of the convolver, so the weights tend to the best causal filter.
#pragma once

#include "dsp/base/history.h"
#include "dsp/kalman/convolver.h"
#include "dsp/kalman/process_noise.h"

// An error frame is matched with reference frames that end half a hop earlier, which centres each
// partition's lags in the window.
enum { GJ_REFERENCE_TICK = GJ_ANALYSIS_TICK - GJ_TICKS_PER_HOP / 2 };

struct gj_learner {
    const struct gj_kalman_kernels *kernels;
    float mu, growth;
    struct gj_history reference;            // the input
    struct gj_spectrum past[GJ_PARTITIONS]; // windowed frames of it: a ring
    size_t frames;
    float *covariance[GJ_PARTITIONS];
    float share[GJ_PARTITIONS];     // of the prior
    float *head_prior, *tail_prior; // by bin
    float *inverse;
    float *window;
    struct gj_process_noise process_noise;
};

void gj_learner_init(struct gj_learner *learner, struct gj_arena *arena,
                     const struct gj_convolver *convolver);

GJ_REALTIME void gj_learner_reset(struct gj_learner *learner, const struct gj_convolver *convolver);

// At GJ_REFERENCE_TICK.
GJ_REALTIME void gj_learner_take_reference(struct gj_learner *learner,
                                           const struct gj_convolver *convolver);

// After the analysis. Changes the convolver's weights, and leaves them to be trimmed.
GJ_REALTIME void gj_learner_update(struct gj_learner *learner, struct gj_convolver *convolver,
                                   const struct gj_observation *observation);
