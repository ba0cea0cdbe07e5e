// How the adapter of a model spends the engine's delay: on resampling, and on taps that look ahead.
#pragma once

#include "dsp/filters/adapter/model.h"

struct gj_plan {
    struct gj_model_setup model; // without weights
    bool resampled;
    double reach; // of the resamplers, in the model's samples
    int slack;    // frames at the engine's rate that are left over as plain delay
};

// Fails if the delay is too short for the rate or the trained weights.
bool gj_plan_make(struct gj_plan *plan, const struct gj_canceller_setup *setup,
                  struct gj_error *error);
