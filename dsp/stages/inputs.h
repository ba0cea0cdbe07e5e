// Makes the inputs safe to work on.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/base/settings.h"
#include "dsp/kernels/array.h"
#include "dsp/kernels/signal.h"

struct gj_inputs {
    const struct gj_signal_kernels *signal;
    const struct gj_array_kernels *array;
    size_t hop;
    float limit;
    bool remove_dc;
    double dc_step, dc[GJ_MAX_PATHS][GJ_MOST_MICROPHONES];
    struct gj_history heard[2]; // a pair's main path
    size_t silent_frames;       // of digital silence on all, up to a hop
};

// Samples are clipped at ±limit.
void gj_inputs_init(struct gj_inputs *inputs, struct gj_arena *arena, const struct gj_grid *grid,
                    float limit);

GJ_REALTIME void gj_inputs_retune(struct gj_inputs *inputs, const struct gj_settings *settings);

// Copies `count` inputs of one path, from frame `offset` on, without NaN, infinity or DC. One that
// is NULL is silence. `clean` has room for an even number.
GJ_REALTIME void gj_inputs_clean(struct gj_inputs *inputs, int path, const float *const *in,
                                 int count, size_t offset, float clean[][GJ_CHUNK_ROOM],
                                 size_t n_frames);

GJ_REALTIME static inline bool gj_inputs_silent(const struct gj_inputs *inputs)
{
    return inputs->silent_frames == inputs->hop;
}
