// A long FIR filter with no delay of its own, cut into partitions of one hop. All that past hops
// add to the output is worked out as spectra, once a hop; only the present hop's own samples pass
// through the first partition in time. The other partitions stop at about 8 kHz, above which a room
// has little reverberation to cancel.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/signal.h"

enum { GJ_PARTITIONS = 10 };

struct gj_convolver {
    const struct gj_signal_kernels *kernels;
    struct gj_grid grid;
    int n_paths;
    size_t tail_bins;
    struct gj_transform whole, low;
    struct gj_spectrum weights[GJ_PARTITIONS], total;
    struct gj_spectrum last_hop, alternate; // the second is 1, -1, 1, ...
    float *head;                            // the first partition's taps, last first
    size_t hops;
    struct gj_convolver_path {
        float *input;                               // a hop of zeros, then this hop so far
        struct gj_spectrum earlier_hop;             // the one before the last
        struct gj_spectrum past[GJ_PARTITIONS - 1]; // of two hops each: a ring
        float *from_past;                           // this hop's output from them
        float last_output;
    } paths[GJ_MAX_PATHS];
};

void gj_convolver_init(struct gj_convolver *convolver, struct gj_arena *arena,
                       const struct gj_grid *grid, int n_paths);

// Zeroes the weights. What past hops add follows at the next hop.
GJ_REALTIME void gj_convolver_reset(struct gj_convolver *convolver);

GJ_REALTIME static inline size_t gj_convolver_bins(const struct gj_convolver *convolver,
                                                   int partition)
{
    return partition == 0 ? convolver->grid.bins : convolver->tail_bins;
}

// Between hops, after the weights have changed. An update can leave a partition longer than a hop,
// and the excess would wrap round. This cuts it off in the first and, in turn, a few of the others.
GJ_REALTIME void gj_convolver_trim(struct gj_convolver *convolver);

GJ_REALTIME void gj_convolver_start_hop(struct gj_convolver *convolver);

// The chunk lies within one hop, from frame `phase` of it.
GJ_REALTIME void gj_convolver_run(struct gj_convolver *convolver,
                                  const float *const input[GJ_MAX_PATHS],
                                  float *const output[GJ_MAX_PATHS], size_t phase, size_t n_frames);
