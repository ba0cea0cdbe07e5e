// Changes the rate of a stream by any ratio of whole numbers, with an exact, chosen delay. It is
// made for short delays, not for a sharp cut-off.
#pragma once

#include "dsp/base/history.h"
#include "dsp/filters/canceller.h"
#include "dsp/kernels/taps.h"

struct gj_resampler_setup {
    int in_rate, out_rate;
    double reach; // input samples that the low-pass filter spans on each side
    double delay; // in input samples; at least the reach
};

struct gj_resampler {
    const struct gj_taps_kernels *kernels;
    struct gj_history input;
    float *table;
    size_t width;
    int n_rows;
    int skipped; // input samples of plain delay
    // Time is counted in ticks, of which both periods are whole numbers.
    int in_ticks, out_ticks;
    int due; // when the next output falls, from the next input
};

void gj_resampler_init(struct gj_resampler *resampler, const struct gj_resampler_setup *setup,
                       struct gj_arena *arena);

GJ_REALTIME void gj_resampler_reset(struct gj_resampler *resampler);

// How many outputs fall before the input that follows the next `n_in`.
GJ_REALTIME size_t gj_resampler_due(const struct gj_resampler *resampler, size_t n_in);

// Takes `n_in` samples, and gives `n_out`, each at most GJ_MAX_CHUNK. No output may fall after the
// input that comes next, nor before the last one of the previous call.
GJ_REALTIME void gj_resampler_run(struct gj_resampler *resampler, const float *in, size_t n_in,
                                  float *out, size_t n_out);
