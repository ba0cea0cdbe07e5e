// The linear Griffiths-Jim canceller (thesis section 3.4).
#include "dsp/filters/papers/regression.h"

const struct gj_filter gj_filter_fir = {
    .name = "fir",
    .summary = "The classic linear canceller: a short filter, adapted sample by sample.",
    .tunables = GJ_REGRESSION_TUNABLES,
    .defaults = {.memory_ms = 1000,
                 .mu = 0.02,
                 .rule = GJ_RULE_RLS,
                 .taps = 128,
                 .preemphasis = 0.6,
                 .rate = GJ_RATE_16000},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS, .taps = 1},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS,
             .mu = 2,
             .taps = 8192,
             .preemphasis = GJ_MOST_PREEMPHASIS},
    .create = gj_adapter_create,
    .model = &gj_fir_model,
};
