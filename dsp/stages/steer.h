// Lines up the talker in the two microphones, then forms the sum and the difference.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/fir.h"
#include "dsp/base/grid.h"

struct gj_steer {
    const struct gj_signal_kernels *signal;
    double rate;
    struct gj_history mics[GJ_MAX_PATHS][2]; // the input
    struct gj_fir fir[2];
    double lead_s; // by which the talker reaches in_2 before in_1
    int headroom;
};

void gj_steer_init(struct gj_steer *steer, struct gj_arena *arena, const struct gj_grid *grid,
                   int n_paths);

GJ_REALTIME void gj_steer_to(struct gj_steer *steer, double lead_s, int headroom);

GJ_REALTIME void gj_steer_run(const struct gj_steer *steer, int path, float *sum, float *difference,
                              size_t n_frames);

GJ_REALTIME void gj_steer_advance(struct gj_steer *steer, size_t n_frames);
