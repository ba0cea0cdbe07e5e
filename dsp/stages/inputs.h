// Makes the two inputs safe to work on, and turns one over or stands one in for the other.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/cues.h"
#include "dsp/base/fade.h"
#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/base/settings.h"
#include "dsp/kernels/array.h"

struct gj_inputs {
    const struct gj_signal_kernels *signal;
    const struct gj_array_kernels *array;
    struct gj_grid grid;
    float limit;
    bool remove_dc;
    double dc_step, dc[GJ_MAX_PATHS][2];
    struct gj_history heard[2]; // the main path before mending

    struct gj_fade sign, replace[2];
};

// Samples are clipped at ±limit.
void gj_inputs_init(struct gj_inputs *inputs, struct gj_arena *arena, const struct gj_grid *grid,
                    float limit);

GJ_REALTIME void gj_inputs_retune(struct gj_inputs *inputs, const struct gj_settings *settings);

// Copies one path's inputs without NaN, infinity or DC.
GJ_REALTIME void gj_inputs_clean(struct gj_inputs *inputs, int path, const float *const in[2],
                                 float clean[2][GJ_CHUNK_ROOM], size_t n_frames);

// Writes the mended signals to `mics`, and spoils `clean`.
GJ_REALTIME void gj_inputs_mend(const struct gj_inputs *inputs, float clean[2][GJ_CHUNK_ROOM],
                                struct gj_history mics[2], size_t n_frames);

GJ_REALTIME void gj_inputs_advance(struct gj_inputs *inputs, size_t n_frames);

// Fades to what the cues say of the two.
GJ_REALTIME void gj_inputs_follow(struct gj_inputs *inputs, const struct gj_cues *cues);
