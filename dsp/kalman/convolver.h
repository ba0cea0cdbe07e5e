// Long FIR filters with no delay of their own, from each input to each output, cut into partitions
// of one hop (uniformly partitioned overlap-save). All that past hops add to an output is worked
// out as spectra, once a hop; only the present hop's own samples pass through the first partition
// in time. Later partitions may stop at lower frequencies, where a room reverberates for longer.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/kalman.h"
#include "dsp/kernels/signal.h"

enum { GJ_MOST_PARTITIONS = 24, GJ_MOST_TIERS = 4 };
enum { GJ_MOST_INPUTS = GJ_MOST_MICROPHONES - 1, GJ_MOST_OUTPUTS = GJ_MOST_MICROPHONES };

struct gj_partitioning {
    int inputs, outputs;
    int paths; // each passes through the same weights
    // Runs of partitions, each no wider than the one before; an empty one ends them. The first
    // partition comes before them all, and has every bin of the grid.
    struct gj_tier {
        int partitions;
        size_t most_bins;
    } tiers[GJ_MOST_TIERS - 1];
};

struct gj_convolver {
    const struct gj_signal_kernels *kernels;
    const struct gj_kalman_kernels *kalman;
    struct gj_grid grid;
    int inputs, outputs, paths, partitions;
    int live_inputs; // the caller may leave out the last ones, once their past is all silence
    size_t bins[GJ_MOST_PARTITIONS];
    const struct gj_transform *trimmer[GJ_MOST_PARTITIONS];
    struct gj_transform transforms[GJ_MOST_TIERS]; // the first is of two hops
    struct gj_spectrum weights[GJ_MOST_INPUTS][GJ_MOST_PARTITIONS][GJ_MOST_OUTPUTS];
    float *head[GJ_MOST_INPUTS][GJ_MOST_OUTPUTS]; // the first partition's taps, last first
    struct gj_spectrum total[GJ_MOST_OUTPUTS], frame;
    struct gj_spectrum alternate; // 1, -1, 1, ...
    size_t hops;
    bool foreseen; // this hop's input was known at its start
    struct gj_convolver_path {
        struct gj_convolver_input {
            float *samples;                                  // a hop of zeros, then this hop so far
            struct gj_spectrum newest, earlier;              // of one hop each
            struct gj_spectrum past[GJ_MOST_PARTITIONS - 1]; // of two hops each: a ring
        } input[GJ_MOST_INPUTS];
        float *from_past[GJ_MOST_OUTPUTS]; // this hop's output from them
        float last_output[GJ_MOST_OUTPUTS];
    } path[GJ_MAX_PATHS];
};

// The convolver must stay where it is. A failure shows in the arena.
void gj_convolver_init(struct gj_convolver *convolver, struct gj_arena *arena,
                       const struct gj_grid *grid, const struct gj_partitioning *partitioning);

// Zeroes the weights. What past hops add follows at the next hop.
GJ_REALTIME void gj_convolver_reset(struct gj_convolver *convolver);

// The gradient constraint. An update can leave a partition longer than a hop, and the excess would
// wrap round. This cuts it off. The present hop's samples meet the first partition as it was when
// it was last trimmed.
GJ_REALTIME void gj_convolver_trim(struct gj_convolver *convolver, int input, int partition);

// A caller with one path that knows the inputs' whole hop already gives it as `coming`, which saves
// all filtering in time. Otherwise that is NULL.
GJ_REALTIME void gj_convolver_start_hop(struct gj_convolver *convolver, const float *const *coming);

// The chunk lies within one hop, from frame `phase` of it.
GJ_REALTIME void gj_convolver_run(struct gj_convolver *convolver, int path,
                                  const float *const *inputs, float *const *outputs, size_t phase,
                                  size_t n_frames);
