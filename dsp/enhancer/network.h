// The enhancer's network. lab/network/enhancer/model.py defines it, and export.py its file.
//
//     features -> encoders -> block -> ... -> block -> decoders -> head -> outputs
//         '---------------------------------------------------------^
//
// The bins are cut into 32 bands, of three widths. Each block mixes a band with its own past, and
// then with the whole spectrum and its two neighbours.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/kernels/enhancer.h"
#include "dsp/kernels/recurrent.h"

enum { GJ_ENHANCER_ZONES = 3, GJ_MOST_ENHANCER_BLOCKS = 8 };

// The rows of the outputs. Each part's weight has two.
enum { GJ_LATE_GAINS, GJ_NOW_GAINS, GJ_PART_WEIGHTS };

// With a bias for each of `bands` in turn.
struct gj_band_dense {
    struct gj_dense matrix;
    size_t bands;
    float *bias;
};

struct gj_enhancer_network {
    const struct gj_enhancer_kernels *kernels;
    const struct gj_recurrent_kernels *dense;
    size_t width, side, decoded, depth; // channels in a band, from each side, and in a bin; blocks

    float *keep;
    struct gj_band_dense encoders[GJ_ENHANCER_ZONES], decoders[GJ_ENHANCER_ZONES];
    struct gj_enhancer_block {
        struct gj_planar gates, merge, squeeze, expand, reduce;
        struct gj_band_dense gather, spread;
        float *state;
    } blocks[GJ_MOST_ENHANCER_BLOCKS];
    struct gj_planar head, last;

    float *stream, *joined, *hidden, *by_bin; // planes
    float *features;                          // the end of `by_bin`: to be written before each step
    float *priors;  // likewise: logits of the gains of `late` and `now`, by another estimator
    float *outputs; // decoded, after each step
};

// The file dsp/enhancer/enhancer.weights.
extern const unsigned char gj_enhancer_weights[];
extern const size_t gj_enhancer_weights_size;

// The file gives the sizes. False if it is no such network, or the arena has failed.
bool gj_enhancer_network_init(struct gj_enhancer_network *network, struct gj_arena *arena,
                              const unsigned char *weights, size_t size);

// Forgets all that it has heard.
GJ_REALTIME void gj_enhancer_network_restart(struct gj_enhancer_network *network);

GJ_REALTIME void gj_enhancer_network_step(struct gj_enhancer_network *network,
                                          bool keep_every_voice);
