// Runs the canceller, and cross-fades to each new one. Each has its own delay, so a change of
// delay fades in the same way.
#pragma once

#include "dsp/base/fade.h"
#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/engine/handover.h"
#include "dsp/kernels/array.h"

struct gj_branch {
    struct gj_canceller *canceller; // NULL if there is none
    size_t delay;
};

struct gj_switcher {
    const struct gj_array_kernels *array;
    struct gj_branch leaving, running, waiting;
    struct gj_fade fade;
    int fade_frames;
    bool idle; // there are no references, so no canceller is run
};

// One path's result.
struct gj_cancelled {
    const float *dry; // the delayed sum
    float voice[GJ_CHUNK_ROOM];
    float scratch[GJ_MAX_CHUNK];
};

void gj_switcher_init(struct gj_switcher *switcher, const struct gj_grid *grid,
                      struct gj_branch first);

void gj_switcher_destroy_cancellers(struct gj_switcher *switcher);

// The branch starts as soon as no fade is running. It takes the place of one that still waits.
GJ_REALTIME void gj_switcher_offer(struct gj_switcher *switcher, struct gj_branch branch,
                                   struct gj_handover *handover);

// Goes to the newest canceller, which the settings belong to.
GJ_REALTIME void gj_switcher_retune(struct gj_switcher *switcher,
                                    const struct gj_settings *settings);

// `sums` end with the chunk. Returns false if a canceller diverged: its estimate has then
// been left out.
GJ_REALTIME bool gj_switcher_run(struct gj_switcher *switcher, const struct gj_chunk *chunk,
                                 const struct gj_history *sums, int n_paths,
                                 struct gj_cancelled *results);

GJ_REALTIME void gj_switcher_advance(struct gj_switcher *switcher, size_t n_frames,
                                     struct gj_handover *handover);
