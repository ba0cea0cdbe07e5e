// The model of every filter whose output is linear in its weights, under any of the four rules.
#pragma once

#include "dsp/filters/adapter/model.h"

// As many taps as a room needs would make far too many products, so Volterra's linear part alone
// is widened.
extern const struct gj_model gj_fir_model, gj_volterra_model;

enum {
    GJ_REGRESSION_TUNABLES = GJ_TUNE_MEMORY | GJ_TUNE_MU | GJ_TUNE_RULE | GJ_TUNE_TAPS |
                             GJ_TUNE_BIAS | GJ_TUNE_PREEMPHASIS | GJ_TUNE_RATE | GJ_TUNE_WEIGHTS,
};
