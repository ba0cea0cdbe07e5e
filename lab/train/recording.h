// What a model is shown of a recording, kept so that it can be shown again.
#pragma once

#include "dsp/filters/adapter/model.h"
#include "lab/train/train.h"

struct gj_recording {
    struct gj_model_setup setup; // with the real filter's settings
    size_t count;
    float *reference; // starts with taps - 1 zeros, so that sample i's window starts at i
    float *primary, *gain, *weight;
};

static inline void gj_training_report(const struct gj_training *training, double done)
{
    if (training->progress)
        training->progress(training->context, done);
}

// Solves the Wiener-Hopf equations (thesis eq. 5.6 to 5.8) of `fir` or `volterra`.
bool gj_wiener_solve(const struct gj_recording *recording, const struct gj_training *training,
                     double *weights, struct gj_error *error);

// Fails if those equations would not fit in memory.
bool gj_wiener_check_size(size_t n_weights, struct gj_error *error);
