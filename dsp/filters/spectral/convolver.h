// A long FIR filter with no delay of its own, cut into partitions of one hop. The first is applied
// in time. The others need only past hops, so they are applied as spectra, once a hop. They stop at
// about 8 kHz, above which a room has little reverberation to cancel.
#pragma once

#include "dsp/canceller.h"
#include "dsp/fir.h"
#include "dsp/grid.h"
#include "dsp/transform.h"

enum { GJ_PARTITIONS = 10 };

struct gj_convolver {
    struct gj_grid grid;
    int n_paths;
    size_t tail_bins;
    struct gj_transform whole, low;
    struct gj_spectrum weights[GJ_PARTITIONS], total;
    struct gj_fir head;
    size_t hops;
    struct gj_convolver_path {
        struct gj_history input;
        struct gj_spectrum past[GJ_PARTITIONS - 1]; // a ring, by hop
        float *tail;                                // this hop's output from them
    } paths[GJ_MAX_PATHS];
};

void gj_convolver_init(struct gj_convolver *convolver, struct gj_arena *arena,
                       const struct gj_grid *grid, int n_paths);

// Zeroes the weights. The tail follows at the next hop.
GJ_REALTIME void gj_convolver_reset(struct gj_convolver *convolver);

GJ_REALTIME static inline size_t gj_convolver_bins(const struct gj_convolver *convolver,
                                                   int partition)
{
    return partition == 0 ? convolver->grid.bins : convolver->tail_bins;
}

// An update can leave a partition longer than a hop, and the excess would wrap round. These cut it
// off: in the first partition, which takes effect at once, and in a few others each time.
GJ_REALTIME void gj_convolver_trim_head(struct gj_convolver *convolver);
GJ_REALTIME void gj_convolver_trim_tail(struct gj_convolver *convolver);

GJ_REALTIME void gj_convolver_start_hop(struct gj_convolver *convolver);

// The chunk lies within one hop, from frame `phase` of it.
GJ_REALTIME void gj_convolver_run(struct gj_convolver *convolver,
                                  const float *const input[GJ_MAX_PATHS],
                                  float *const output[GJ_MAX_PATHS], size_t phase, size_t n_frames);
