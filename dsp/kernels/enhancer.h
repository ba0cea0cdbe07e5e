// The enhancer's layers and its work on bins. Its signals are planes: one row of columns, which are
// bands or bins, for each channel. So every sum runs down the rows, and none across a vector.
#pragma once

#include "dsp/kernels/bins.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    GJ_ENHANCER_BINS = 256,
    GJ_ENHANCER_FEATURES = 16,
    GJ_ENHANCER_OUTPUTS = 13,
    GJ_PLANAR_COLUMNS = 32, // a plane's are a multiple of this
    GJ_PLANAR_ROWS = 8,     // and a layer's outputs of this
    GJ_MOST_PLANAR_INPUTS = 256,
};

// The same matrix for every column: 8-bit weights, held in 16 bits, with a scale for each output.
struct gj_planar {
    size_t outputs, inputs; // the latter are even
    int16_t *weights;       // by output, then input
    float *scales;
    float *bias; // GJ_PLANAR_COLUMNS for each output, which repeat along its row
};

enum gj_planar_ending { GJ_PLANAR_PLAIN, GJ_PLANAR_RECTIFIED, GJ_PLANAR_ADDED };

// The spectra that the `late` output mixes. `removed` is the sum less the output, and `past` the
// output's last frame, turned to the phase of this one.
enum { GJ_PART_OUTPUT, GJ_PART_REMOVED, GJ_PART_DIFFERENCE, GJ_PART_PAST, GJ_PARTS };

struct gj_enhancer_spectra {
    struct gj_spectrum parts[GJ_PARTS]; // the output's has a zero before its first bin
    struct gj_spectrum ahead, echo, feed;
};

// Running means of the output's power over all bins, and of each bin's logarithm.
struct gj_enhancer_means {
    float weight, level, logs[GJ_ENHANCER_BINS];
};

struct gj_enhancer_kernels {
    // Each column of `in` is rounded to 16 bits.
    GJ_REALTIME void (*planar)(float *out, const struct gj_planar *layer, const float *in,
                               size_t columns, enum gj_planar_ending ending);
    // Gives each of GJ_PLANAR_COLUMNS a root mean square of 1.
    GJ_REALTIME void (*normalise)(float *to, const float *from, size_t rows);
    // One step of a minimal GRU. `gates` has `count` each of rates, values and valves.
    GJ_REALTIME void (*remember)(float *out, float *state, const float *gates, size_t count);
    // Moves the means on, and writes the plane of features.
    GJ_REALTIME void (*features)(float *to, struct gj_enhancer_means *means,
                                 const struct gj_enhancer_spectra *spectra);
    // Turns the network's outputs, in place, into the gains of `late` and of `now`, and then the
    // real and imaginary weight of each part, which hold the first of those gains. Of the last
    // three rows, one lets `now` rise above 1, and two say how far to trust each row of `priors`:
    // logits.
    GJ_REALTIME void (*decode)(float *outputs, const float *priors);
};

GJ_DECLARE_KERNELS(gj_enhancer_kernels)
