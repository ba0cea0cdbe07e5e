// Kernels of the engine's signal path. Each output sample is computed in the same way wherever it
// falls in a call, so the cutting of a signal into chunks does not show.
#pragma once

#include "dsp/kernels/isa.h"

#include <stddef.h>

// FIR lengths are multiples of this.
enum { GJ_FIR_STEP = 16 };

struct gj_signal_kernels {
    // out[i] = sum of taps[k] * samples[i + k], so the taps are stored last first. Reads and writes
    // whole vectors: up to 15 floats past the ends of `samples` and `out`.
    GJ_REALTIME void (*fir)(float *out, const float *samples, const float *taps, size_t n_taps,
                            size_t count);
    GJ_REALTIME void (*reverse)(float *out, const float *samples, size_t count);
    // Turns NaN and infinity into 0, and clips the rest at ±limit.
    GJ_REALTIME void (*clean)(float *out, const float *samples, float limit, size_t count);
    // out = gain_a * a + gain_b * b
    GJ_REALTIME void (*mix)(float *out, const float *a, float gain_a, const float *b, float gain_b,
                            size_t count);
    // out = a + weights * (b - a)
    GJ_REALTIME void (*blend)(float *out, const float *a, const float *b, const float *weights,
                              size_t count);
    // An S-curve from `from` at position 0 to `to` at position `length`, and level beyond both.
    GJ_REALTIME void (*curve)(float *out, float from, float to, int position, int length,
                              size_t count);
    // Clips each sample at ±ratio * max(|bound|, floor).
    GJ_REALTIME void (*confine)(float *samples, const float *bound, float floor, float ratio,
                                size_t count);
};

GJ_DECLARE_KERNELS(gj_signal_kernels)
