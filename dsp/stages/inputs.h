// Makes the two inputs safe to work on, and mends a dead or a reversed microphone.
#pragma once

#include "dsp/base/buffers.h"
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
    bool remove_dc, mend;
    double dc_step, dc[GJ_MAX_PATHS][2];
    struct gj_history heard[2]; // the main path before mending

    float power[2], usual_power[2], difference_power;
    float power_at_death;
    int suspicion;
    bool dead[2], identical, reversed;
    struct gj_fade sign, replace[2];
};

// Samples are clipped at ±limit.
void gj_inputs_init(struct gj_inputs *inputs, struct gj_arena *arena, const struct gj_grid *grid,
                    float limit, bool reversed);

GJ_REALTIME void gj_inputs_retune(struct gj_inputs *inputs, const struct gj_settings *settings);

// Copies one path's inputs without NaN, infinity or DC.
GJ_REALTIME void gj_inputs_clean(struct gj_inputs *inputs, int path, const float *const in[2],
                                 float clean[2][GJ_CHUNK_ROOM], size_t n_frames);

// Writes the mended signals to `mics`, and spoils `clean`.
GJ_REALTIME void gj_inputs_mend(const struct gj_inputs *inputs, float clean[2][GJ_CHUNK_ROOM],
                                struct gj_history mics[2], size_t n_frames);

GJ_REALTIME void gj_inputs_advance(struct gj_inputs *inputs, size_t n_frames);

// Judges the microphones' health.
GJ_REALTIME void gj_inputs_tick(struct gj_inputs *inputs);

GJ_REALTIME void gj_inputs_reverse(struct gj_inputs *inputs, bool reversed);

// Whether one microphone stands in for both, which leaves nothing to learn or to cancel.
GJ_REALTIME static inline bool gj_inputs_mono(const struct gj_inputs *inputs)
{
    return inputs->mend && (inputs->dead[0] || inputs->dead[1]);
}
