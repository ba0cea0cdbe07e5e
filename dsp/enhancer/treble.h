// Gains for the bins above the network's 8 kHz. What it keeps of its top 2 kHz says whether a voice
// reaches that high, and a Wiener gain against the noise floor takes out hiss under the voice.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/kernels/array.h"
#include "dsp/kernels/enhancer.h"

struct gj_treble {
    const struct gj_array_kernels *array;
    size_t pools; // of GJ_POOL_BINS, side by side
    float *power, *noise;
};

// For a spectrum of so many bins.
void gj_treble_init(struct gj_treble *treble, struct gj_arena *arena, size_t bins);

GJ_REALTIME void gj_treble_restart(struct gj_treble *treble);

// Once a frame, with its power in every bin and the network's gains.
GJ_REALTIME void gj_treble_listen(struct gj_treble *treble, const float *power, const float *gains);

// Continues the network's gains upward, into `above`.
GJ_REALTIME void gj_treble_gains(const struct gj_treble *treble, const float *power,
                                 const float *gains, float *above);
