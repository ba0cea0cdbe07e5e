// The perceptron (thesis eq. 4.7).
#include "dsp/filters/papers/hidden_layer.h"

const struct gj_filter gj_filter_perceptron = {
    .name = "perceptron",
    .summary =
        "A small neural network of tanh units. It learns slowly, and is best trained off-line.",
    .defaults = {.memory_ms = 1000,
                 .mu = 0.05,
                 .taps = 96,
                 .hidden = 16,
                 .preemphasis = 0.9,
                 .rate = GJ_RATE_16000},
    .variant = GJ_UNIT_TANH,
    GJ_NETWORK_FILTER,
};
