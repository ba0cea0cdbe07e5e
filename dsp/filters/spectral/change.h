// Notices that the noise has started or moved. While the weights are right, the error has nothing
// in common with the reference; what it does have says, band by band, how wrong they are. That lets
// the filter keep a long memory and still follow a change at once.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/grid.h"
#include "dsp/base/realtime.h"
#include "dsp/kernels/kalman.h"

struct gj_change {
    const struct gj_kalman_kernels *kernels;
    const struct gj_bin_kernels *bin_kernels;
    struct gj_grid grid;
    struct gj_correlation correlation;
    float *drift; // the result: by bin, the doubt to add to the weights
};

void gj_change_init(struct gj_change *change, struct gj_arena *arena, const struct gj_grid *grid);

// `trust` falls from 1 to 0 as the talker takes over, whose own moves are the leak's business.
GJ_REALTIME void gj_change_detect(struct gj_change *change, const struct gj_innovation *innovation,
                                  struct gj_spectrum reference, float trust);
