// The piecewise linear filter (thesis section 4.3), with all its weights adapted together.
#include "dsp/filters/papers/hidden_layer.h"

const struct gj_filter gj_filter_pwl = {
    .name = "pwl",
    .summary = "A linear filter beside a network of clipping units.",
    .defaults = {.memory_ms = 1000,
                 .mu = 0.02,
                 .taps = 96,
                 .hidden = 16,
                 .preemphasis = 0.9,
                 .rate = GJ_RATE_16000},
    .variant = GJ_UNIT_CLIPPED,
    GJ_NETWORK_FILTER,
};
