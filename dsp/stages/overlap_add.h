// Joins filtered frames into sound, with a short synthesis window at the end of a long analysis
// window (Mauler and Martin, 2007). The delay is one step between frames, and the overlap.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/buffers.h"
#include "dsp/kernels/array.h"

struct gj_overlap_add {
    const struct gj_array_kernels *array;
    const float *analysis; // the window, of four steps
    size_t step, overlap;
    float *synthesis;          // for the frame's last step and overlap
    float *sums[GJ_MAX_PATHS]; // as long; the first step of them is finished
};

void gj_overlap_add_init(struct gj_overlap_add *joiner, struct gj_arena *arena,
                         const float *analysis, size_t step, int n_paths);

// The overlap is at most a step. The sound is right from the second frame on.
GJ_REALTIME void gj_overlap_add_start(struct gj_overlap_add *joiner, size_t overlap);

GJ_REALTIME void gj_overlap_add_frame(struct gj_overlap_add *joiner, int path, const float *frame);
