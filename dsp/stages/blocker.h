// Makes a reference: one difference signal, less the leak of the talker.
#pragma once

#include "dsp/base/fir.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"

struct gj_blocker {
    struct gj_transform transform;
    struct gj_fir delay, leak;
    size_t pools, look_ahead;
    bool on;
    float *window, *taps;
};

void gj_blocker_init(struct gj_blocker *blocker, struct gj_arena *arena,
                     const struct gj_grid *grid);

// While it is off, the reference is the difference as it is.
GJ_REALTIME void gj_blocker_retune(struct gj_blocker *blocker, bool on, size_t look_ahead,
                                   struct gj_spectrum leak);

GJ_REALTIME void gj_blocker_follow(struct gj_blocker *blocker, struct gj_spectrum leak);

// `scratch` has room for GJ_CHUNK_ROOM floats. Returns it, or a part of `difference`.
GJ_REALTIME const float *gj_blocker_run(const struct gj_blocker *blocker,
                                        const struct gj_history *sum,
                                        const struct gj_history *difference, float *scratch,
                                        size_t n_frames);

GJ_REALTIME void gj_blocker_advance(struct gj_blocker *blocker, size_t n_frames);
