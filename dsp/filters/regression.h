// The model of every filter whose output is linear in its weights, under any of the four rules.
#pragma once

#include "dsp/filters/model.h"

extern const struct gj_model gj_regression_model;

enum {
    GJ_REGRESSION_TUNABLES = GJ_TUNE_MEMORY | GJ_TUNE_MU | GJ_TUNE_RULE | GJ_TUNE_TAPS |
                             GJ_TUNE_BIAS | GJ_TUNE_PREEMPHASIS | GJ_TUNE_RATE | GJ_TUNE_WEIGHTS,
};
