// The last stage: the leveller, bypass, gain, mute and the limiter.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/fade.h"
#include "dsp/base/grid.h"
#include "dsp/base/settings.h"
#include "dsp/kernels/array.h"
#include "dsp/stages/leveller.h"

struct gj_output {
    const struct gj_signal_kernels *signal;
    const struct gj_array_kernels *array;
    int fade_frames;
    struct gj_leveller leveller;
    struct gj_fade wet, gain;
    bool limiter;
    float release;
    int hold_frames;
    struct gj_limiter {
        float peak; // over the ceiling; 1 while nothing is being turned down
        int hold;
    } voice[GJ_MAX_PATHS], noise[GJ_MAX_PATHS];
};

void gj_output_init(struct gj_output *output, const struct gj_grid *grid, bool limiter);

GJ_REALTIME void gj_output_retune(struct gj_output *output, const struct gj_settings *settings);

// Writes one path's buffers from frame `offset` on.
GJ_REALTIME void gj_output_run(struct gj_output *output, int path, const float *dry,
                               const float *wet, const struct gj_buffers *buffers, size_t offset,
                               size_t n_frames);

GJ_REALTIME void gj_output_advance(struct gj_output *output, size_t n_frames);
