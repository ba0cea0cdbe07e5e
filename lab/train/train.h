// Off-line training (thesis section 5.2): Wiener-Hopf weights for `fir` and `volterra`, many
// passes of back-propagation for the networks. The recording goes through the real engine, so
// that the filter learns from the very signals that it will meet.
#pragma once

#include "dsp/filters/adapter/weights.h"

struct gj_training {
    int epochs; // networks: passes over the recording; 0 picks enough for its length
    // Called now and then with the share of the work done, 0 to 1. May be NULL.
    void (*progress)(void *context, double done);
    void *context;
};

struct gj_trainer;

// NULL, with the cause, if the filter cannot be trained.
struct gj_trainer *gj_trainer_create(const struct gj_settings *settings, double rate,
                                     struct gj_error *error);

// Accepts NULL.
void gj_trainer_destroy(struct gj_trainer *trainer);

// Adds to the recording. Fails past GJ_MAX_TRAINING_SAMPLES at the filter's rate.
enum { GJ_MAX_TRAINING_SAMPLES = 1 << 26 };
bool gj_trainer_feed(struct gj_trainer *trainer, const float *in_1, const float *in_2,
                     size_t n_frames, struct gj_error *error);

// The trained set, or NULL with the cause. `mse`, if not NULL, gets the power left on the
// recording as a share of the sum's.
struct gj_weights *gj_trainer_solve(struct gj_trainer *trainer, const struct gj_training *training,
                                    double *mse, struct gj_error *error);
