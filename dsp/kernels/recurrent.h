// The layers of the voice network.
#pragma once

#include "dsp/kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

enum { GJ_MASK_BANDS = 48, GJ_DENSE_ROWS = 64, GJ_MOST_DENSE_INPUTS = 256 };

// A matrix of 8-bit weights with a scale for each row. The rows are a multiple of GJ_DENSE_ROWS and
// the columns a multiple of 4.
struct gj_dense {
    size_t rows, columns;
    int16_t *packed; // see gj_dense_place
    float *scales;
};

// The index of the word whose low byte holds a weight of columns 0 and 1 of each four, and whose
// high byte holds the one two columns on. Shifts then widen them in place, on any instruction set.
static inline size_t gj_dense_place(const struct gj_dense *dense, size_t row, size_t column)
{
    const size_t tile = row / GJ_DENSE_ROWS * (dense->columns / 4) + column / 4;
    return 2 * (tile * GJ_DENSE_ROWS + row % GJ_DENSE_ROWS) + column % 2;
}

// The same small matrix for every band. Signals are stored as one row of bands for each channel.
struct gj_pointwise {
    size_t outputs, inputs;
    float *weights;   // by output, then input
    float *bias;      // by output, then band
    size_t rectified; // so many of the first outputs
};

struct gj_recurrent_kernels {
    // out = bias + dense * in, with `in` rounded to 16 bits. `out` may be `bias`.
    GJ_REALTIME void (*dense)(float *out, const struct gj_dense *dense, const float *in,
                              const float *bias);
    GJ_REALTIME void (*pointwise)(float *out, const struct gj_pointwise *layer, const float *in);
    // One step of an LSTM, from its input, forget, cell and output gates, `count` of each in turn.
    GJ_REALTIME void (*lstm)(float *hidden, float *cell, const float *gates, size_t count);
    // Moves each mean toward its value, by the logistic function of its gate.
    GJ_REALTIME void (*gated_average)(float *means, const float *gates, const float *values,
                                      size_t count);
    GJ_REALTIME void (*rectify)(float *values, size_t count);
    GJ_REALTIME void (*logistic)(float *to, const float *from, size_t count);
};

GJ_DECLARE_KERNELS(gj_recurrent_kernels)
