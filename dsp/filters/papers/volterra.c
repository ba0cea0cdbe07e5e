// The polynomial filter (thesis section 4.1).
#include "dsp/filters/papers/regression.h"

const struct gj_filter gj_filter_volterra = {
    .name = "volterra",
    .summary = "Adds products of samples to the linear filter. It pays for noise that is far from "
               "Gaussian, in a dry room.",
    .tunables = GJ_REGRESSION_TUNABLES | GJ_TUNE_ORDER | GJ_TUNE_ODD_ONLY,
    .defaults = {.memory_ms = 1000,
                 .mu = 0.01,
                 .rule = GJ_RULE_RLS,
                 .taps = 10,
                 .order = 2,
                 .bias = true,
                 .preemphasis = 0.6,
                 .rate = GJ_RATE_16000},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS, .taps = 1, .order = 2},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS,
             .mu = 2,
             .taps = 128,
             .order = 3,
             .preemphasis = GJ_MOST_PREEMPHASIS},
    .create = gj_adapter_create,
    .model = &gj_volterra_model,
};
