// Lines up the talker in the microphones, then forms the sum and the differences.
#pragma once

#include "dsp/base/cues.h"
#include "dsp/base/fir.h"
#include "dsp/base/grid.h"
#include "dsp/kernels/array.h"

struct gj_steer {
    const struct gj_signal_kernels *signal;
    const struct gj_array_kernels *array;
    struct gj_grid grid;
    int count;
    struct gj_history mics[GJ_MAX_PATHS][GJ_MOST_MICROPHONES]; // the input
    struct gj_fir fir[GJ_MOST_MICROPHONES];
    double lead_s; // as in the cues
    int headroom;
    double delays[GJ_MOST_MICROPHONES]; // frames

    struct gj_mixing old, now;
    struct gj_fade fade;
};

// The input's histories reach back over `past` frames, for the analysis.
void gj_steer_init(struct gj_steer *steer, struct gj_arena *arena, const struct gj_grid *grid,
                   int count, int n_paths, size_t past);

GJ_REALTIME void gj_steer_to(struct gj_steer *steer, const struct gj_cues *cues, int headroom);

// Fades to the cues' mixing, once any fade before has ended.
GJ_REALTIME void gj_steer_mend(struct gj_steer *steer, const struct gj_cues *cues);

// Takes the newest of both at once.
GJ_REALTIME void gj_steer_settle(struct gj_steer *steer);

// The first `n_rows` of the sum and then the differences.
GJ_REALTIME void gj_steer_run(const struct gj_steer *steer, int path, float rows[][GJ_CHUNK_ROOM],
                              int n_rows, size_t n_frames);

GJ_REALTIME void gj_steer_advance(struct gj_steer *steer, size_t n_frames);
