// Reads a network's weights, which are little-endian, from memory.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/kernels/recurrent.h"

// Past the end it gives zeros, and `failed` is set.
struct gj_weights_reader {
    const unsigned char *next;
    size_t left;
    bool failed;
};

// NULL past the end.
const unsigned char *gj_read_bytes(struct gj_weights_reader *reader, size_t count);

uint32_t gj_read_word(struct gj_weights_reader *reader);

void gj_read_floats(struct gj_weights_reader *reader, float *to, size_t count);

struct gj_dense gj_dense_take(struct gj_arena *arena, size_t rows, size_t columns);

// A signed byte for each weight, row by row, and then a scale for each row.
void gj_read_dense(struct gj_weights_reader *reader, struct gj_dense *dense);
