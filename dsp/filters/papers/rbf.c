// Radial basis functions (thesis eq. 4.8), with centres and widths that adapt too.
#include "dsp/filters/papers/hidden_layer.h"

const struct gj_filter gj_filter_rbf = {
    .name = "rbf",
    .summary = "A network of Gaussian bumps. It suits only a few taps.",
    .defaults = {.memory_ms = 1000,
                 .mu = 0.05,
                 .taps = 24,
                 .hidden = 16,
                 .preemphasis = 0.9,
                 .rate = GJ_RATE_8000},
    .variant = GJ_UNIT_GAUSSIAN,
    GJ_NETWORK_FILTER,
};
