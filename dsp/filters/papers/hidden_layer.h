// The model of every filter with one hidden layer. The filter's `variant` is its enum gj_unit.
#pragma once

#include "dsp/filters/adapter/model.h"
#include "dsp/kernels/layer.h"

extern const struct gj_model gj_network_model;

// All of a network's struct gj_filter but its name, summary, variant and defaults.
#define GJ_NETWORK_FILTER \
    .tunables = GJ_TUNE_MU | GJ_TUNE_TAPS | GJ_TUNE_HIDDEN | GJ_TUNE_PREEMPHASIS | GJ_TUNE_RATE | \
                GJ_TUNE_WEIGHTS, \
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS, .taps = 1, .hidden = 1}, \
    .most = {.memory_ms = GJ_MOST_MEMORY_MS, \
             .mu = 2, \
             .taps = GJ_MAX_LAYER_INPUTS, \
             .hidden = GJ_MAX_LAYER_UNITS, \
             .preemphasis = GJ_MOST_PREEMPHASIS}, \
    .create = gj_adapter_create, .model = &gj_network_model
