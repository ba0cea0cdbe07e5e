// Learns a convolver's weights: a partitioned-block frequency-domain Kalman filter, in the diagonal
// form that keeps one error covariance for each bin of each partition.
//
// Each frame counts by the inverse of the observation noise, the voice's power, in that bin. That
// is the maximum-likelihood rule for a speech-like output: it learns in the talker's gaps, band by
// band. The error is the true output of the convolver, so the weights tend to the best causal
// filter. The outputs hear the same inputs and much the same noise, so they share one error
// covariance and one Kalman gain.
#pragma once

#include "dsp/kalman/convolver.h"
#include "dsp/kalman/process_noise.h"

enum { GJ_LEARNER_INPUTS = 2 }; // at most

// What is assumed of the weights. The first partition's power is about 1 in each bin.
struct gj_state_model {
    float tail, decay; // the prior: partition i after it has tail * decay^i of that
    float modes;       // and this share more in the lowest bins, where a room's modes ring on
    float margin; // neighbouring partitions and frames overlap, which the diagonal form ignores
    struct gj_kalman_rates rates;
    struct gj_alertness alertness;
    bool whitened; // gj_learner_whiten comes before each update; for one input
};

struct gj_learner {
    const struct gj_kalman_kernels *kernels;
    struct gj_state_model model;
    float mu; // the share of each step that is taken; 1 at first
    struct gj_spectrum past[GJ_LEARNER_INPUTS][GJ_MOST_PARTITIONS]; // windowed frames: a ring
    struct gj_spectrum whitened[GJ_MOST_PARTITIONS];
    size_t frames;
    float *covariance[GJ_LEARNER_INPUTS][GJ_MOST_PARTITIONS];
    // Between two inputs. Inputs that sound alike show the filter only
    // one mix of their weights, and without this it would take both for known.
    struct gj_spectrum cross[GJ_MOST_PARTITIONS];
    bool crossed;                           // it is not all zero
    float share[GJ_MOST_PARTITIONS];        // of the prior
    const float *prior[GJ_MOST_PARTITIONS]; // by bin
    float *misalignment; // by bin: the power of the last error that the covariance accounted for
    float *inverse;
    struct gj_spectrum gain[GJ_LEARNER_INPUTS]; // of the partition that is being corrected
    float *window;
    struct gj_process_noise process_noise;
};

void gj_learner_init(struct gj_learner *learner, struct gj_arena *arena,
                     const struct gj_convolver *convolver, const struct gj_state_model *model);

// Sets the error covariance to the prior.
GJ_REALTIME void gj_learner_reset(struct gj_learner *learner, const struct gj_convolver *convolver);

// Two hops of an input, as the learner sees them.
GJ_REALTIME void gj_learner_transform(const struct gj_learner *learner,
                                      const struct gj_convolver *convolver, const float *frame,
                                      struct gj_spectrum to, size_t bins);

// Once a hop: two hops of each input. They end half a hop before the error's frame does, which
// centres each partition's lags in the window.
GJ_REALTIME void gj_learner_take_reference(struct gj_learner *learner,
                                           const struct gj_convolver *convolver,
                                           const float *const *frames);

// Adds `tap` times the frame before to each frame of the reference, for the next update alone. The
// caller does the same to the error.
GJ_REALTIME void gj_learner_whiten(struct gj_learner *learner, const struct gj_convolver *convolver,
                                   struct gj_spectrum tap);

// One observation for each output; the variance and the process noise come from the `watched` one.
// Changes the convolver's weights, and leaves them to be trimmed.
GJ_REALTIME void gj_learner_update(struct gj_learner *learner, struct gj_convolver *convolver,
                                   const struct gj_observation *observations, int watched);

// Covariance inflation: multiplies it by a factor for each of the first `bins`, which every
// partition has.
GJ_REALTIME void gj_learner_inflate(struct gj_learner *learner,
                                    const struct gj_convolver *convolver, const float *factors,
                                    size_t bins);

// The state transition w = a w, P = a² P + (1 - a²) prior, with `a` given by bin.
GJ_REALTIME void gj_learner_predict(struct gj_learner *learner, struct gj_convolver *convolver,
                                    const float *transition);
