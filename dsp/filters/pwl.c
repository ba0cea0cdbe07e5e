// The piecewise linear filter (thesis section 4.3), with all its weights adapted together.
#include "dsp/filters/network.h"

const struct gj_filter gj_filter_pwl = {
    .name = "pwl",
    .summary = "A linear filter beside a network of clipping units: the quickest network to learn.",
    .defaults = {.memory_ms = 1000,
                 .mu = 0.01,
                 .taps = 32,
                 .hidden = 16,
                 .preemphasis = 0.9,
                 .rate = GJ_RATE_8000},
    .variant = GJ_UNIT_CLIPPED,
    GJ_NETWORK_FILTER,
};
