#include "dsp/kernels/recurrent.h"

#include "dsp/kernels/elementary.h"
#include "dsp/kernels/integers.h"

// Keeps a cell that integrates a constant for days within the range in which it can still forget.
#define LARGEST_CELL 50

enum {
    BAND_VECTORS = GJ_MASK_BANDS / FLOAT_LANES,
    // As many sums as stay in registers.
    TILE_VECTORS = GJ_DENSE_ROWS / FLOAT_LANES < 8 ? GJ_DENSE_ROWS / FLOAT_LANES : 8,
    SPLIT = TILE_VECTORS < 8, // too few sums would wait for themselves
    POINT_ROWS = 12 / BAND_VECTORS,
};

// Returns the size of one step.
static float quantise(int16_t *to, const float *from, size_t count)
{
    float largest = 1e-6F;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++)
        largest = gj_larger(largest, fabsf(from[i]));
    const float scale = 32000 / largest;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = (int16_t)((int)(from[i] * scale + 32768.5F) - 32768);
    return largest / 32000;
}

GJ_REALTIME static void dense(float *out, const struct gj_dense *dense, const float *in,
                              const float *bias)
{
    int16_t words[GJ_MOST_DENSE_INPUTS];
    const float step = quantise(words, in, dense->columns);
    for (size_t row = 0; row < dense->rows; row += TILE_VECTORS * FLOAT_LANES) {
        const int16_t *tile = dense->packed + gj_dense_place(dense, row, 0);
        vint sums[2 * TILE_VECTORS] = {{0}};
        vint *others = sums + SPLIT * TILE_VECTORS;
        for (size_t column = 0; column < dense->columns; column += 4, tile += 2 * GJ_DENSE_ROWS) {
            const vshort first = splat_pair(words + column),
                         second = splat_pair(words + column + 2);
#pragma GCC unroll 8
            for (int i = 0; i < TILE_VECTORS; i++) {
                const vshort packed = ((const vshort *)tile)[i];
                sums[i] = add_pairs(sums[i], (vshort)((vushort)packed << 8) >> 8, first);
                others[i] = add_pairs(others[i], packed >> 8, second);
            }
        }
#pragma GCC unroll 8
        for (int i = 0; i < TILE_VECTORS; i++) {
            const size_t at = row + i * FLOAT_LANES;
            store(out + at, load(bias + at) +
                                step * load(dense->scales + at) *
                                    __builtin_convertvector(sums[i] + SPLIT * others[i], vfloat));
        }
    }
}

// Outputs that are worked out together share each load of the input.
__attribute__((always_inline)) static inline void
point_rows(float *out, const struct gj_pointwise *layer, const float *in, size_t first, int rows)
{
    vfloat sums[POINT_ROWS][BAND_VECTORS];
    const float *weights = layer->weights + first * layer->inputs;
#pragma GCC unroll 12
    for (int at = 0; at < rows * BAND_VECTORS; at++)
        sums[at / BAND_VECTORS][at % BAND_VECTORS] =
            load(layer->bias + first * GJ_MASK_BANDS + at * FLOAT_LANES);
    for (size_t input = 0; input < layer->inputs; input++) {
#pragma GCC unroll 12
        for (int i = 0; i < BAND_VECTORS; i++) {
            const vfloat value = load(in + input * GJ_MASK_BANDS + i * FLOAT_LANES);
#pragma GCC unroll 4
            for (int row = 0; row < rows; row++)
                sums[row][i] += weights[row * layer->inputs + input] * value;
        }
    }
#pragma GCC unroll 12
    for (int at = 0; at < rows * BAND_VECTORS; at++) {
        const int row = at / BAND_VECTORS;
        const vfloat least = splat(first + row < layer->rectified ? 0 : -INFINITY);
        store(out + first * GJ_MASK_BANDS + at * FLOAT_LANES,
              vmax(sums[row][at % BAND_VECTORS], least));
    }
}

GJ_REALTIME static void pointwise(float *out, const struct gj_pointwise *layer, const float *in)
{
    size_t output = 0;
    for (; output + POINT_ROWS <= layer->outputs; output += POINT_ROWS)
        point_rows(out, layer, in, output, POINT_ROWS);
    for (; output < layer->outputs; output++)
        point_rows(out, layer, in, output, 1);
}

GJ_REALTIME static void lstm(float *hidden, float *cell, const float *gates, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float next = logistic(gates[count + i]) * cell[i] +
                           logistic(gates[i]) * quick_tanh(gates[2 * count + i]);
        cell[i] = gj_clip(next, -LARGEST_CELL, LARGEST_CELL);
        hidden[i] = logistic(gates[3 * count + i]) * quick_tanh(next);
    }
}

GJ_REALTIME static void gated_average(float *means, const float *gates, const float *values,
                                      size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        means[i] += logistic(gates[i]) * (values[i] - means[i]);
}

GJ_REALTIME static void rectify(float *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = gj_larger(0, values[i]);
}

GJ_REALTIME static void squash(float *to, const float *from, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = logistic(from[i]);
}

const struct gj_recurrent_kernels GJ_FOR_ISA(gj_recurrent_kernels) = {
    dense, pointwise, lstm, gated_average, rectify, squash};
