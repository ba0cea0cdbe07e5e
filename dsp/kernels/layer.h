// A network with one hidden layer, and its on-line back-propagation (thesis sections 4.2, 4.3).
#pragma once

#include "dsp/kernels/taps.h"

enum gj_unit {
    GJ_UNIT_TANH,     // tanh(c'x - b)
    GJ_UNIT_GAUSSIAN, // exp(-|x - c|^2 exp(b))
    GJ_UNIT_CLIPPED,  // |c'x - 1| - |c'x + 1|, beside a linear filter
};

enum { GJ_MAX_LAYER_INPUTS = 256, GJ_MAX_LAYER_UNITS = 256 };

// All arrays come from an arena.
struct gj_layer {
    enum gj_unit unit;
    size_t n_inputs;
    size_t n_units;
    size_t width;   // at least n_units, and a multiple of GJ_TAPS_ALIGN
    float *inner;   // c: for each input, a row of `width`
    float *shape;   // b
    float *outer;   // the output's weights
    float *linear;  // n_inputs; GJ_UNIT_CLIPPED only
    float *present; // 1 for each unit, then 0
    bool damped;    // shorten any step that would overshoot
};

struct gj_layer_kernels {
    // Sample s has the inputs gain[s] * x[s], gain[s] * x[s + 1]... and its estimate is the
    // network's output over gain[s]. With a step of 0 the target is not read.
    GJ_REALTIME void (*propagate)(const struct gj_layer *layer, const float *x, const float *gain,
                                  const float *target, float step, size_t count, float *estimate);
};

GJ_DECLARE_KERNELS(gj_layer_kernels)
