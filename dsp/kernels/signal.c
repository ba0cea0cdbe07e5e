#include "dsp/kernels/signal.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/vector.h"

#include <float.h>

enum { MOST_ROWS = 4 };

// Computes `rows` vectors of output. Taps one vector apart meet the same samples in neighbouring
// rows, so each load serves every row. Even and odd phases add up apart, to hide the latency.
static inline __attribute__((always_inline)) void
fir_rows(float *out, const float *samples, const float *taps, size_t n_taps, const int rows)
{
    vfloat total[2][MOST_ROWS] = {{{0}}};
    for (size_t phase = 0; phase < FLOAT_LANES; phase += 2) {
        vfloat window[2][MOST_ROWS];
#pragma GCC unroll 8
        for (int i = 2; i < 2 * rows; i++)
            window[i % 2][i / 2] = load(samples + phase + i % 2 + (i / 2 - 1) * FLOAT_LANES);
#pragma GCC unroll 4
        for (size_t k = phase; k < n_taps; k += FLOAT_LANES) {
#pragma GCC unroll 8
            for (int i = 0; i < 2 * rows; i++) {
                const int odd = i % 2, row = i / 2;
                window[odd][row] = row + 1 < rows ? window[odd][row + 1]
                                                  : load(samples + k + odd + row * FLOAT_LANES);
                total[odd][row] += taps[k + odd] * window[odd][row];
            }
        }
    }
#pragma GCC unroll 4
    for (int row = 0; row < rows; row++)
        store(out + row * FLOAT_LANES, total[0][row] + total[1][row]);
}

GJ_REALTIME static void fir(float *out, const float *samples, const float *taps, size_t n_taps,
                            size_t count)
{
    size_t i = 0;
    for (; i + (MOST_ROWS - 1) * FLOAT_LANES < count; i += MOST_ROWS * FLOAT_LANES)
        fir_rows(out + i, samples + i, taps, n_taps, MOST_ROWS);
    for (; i < count; i += FLOAT_LANES)
        fir_rows(out + i, samples + i, taps, n_taps, 1);
}

GJ_REALTIME static void reverse(float *out, const float *samples, size_t count)
{
#pragma omp simd
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        out[i] = samples[(ptrdiff_t)count - 1 - i];
}

GJ_REALTIME static void clean(float *out, const float *samples, float limit, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = fabsf(samples[i]) <= FLT_MAX ? gj_clip(samples[i], -limit, limit) : 0;
}

GJ_REALTIME static void mix(float *out, const float *a, float gain_a, const float *b, float gain_b,
                            size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = gain_a * a[i] + gain_b * b[i];
}

GJ_REALTIME static void blend(float *out, const float *a, const float *b, const float *weights,
                              size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = weights[i] < 1 ? a[i] + weights[i] * (b[i] - a[i]) : b[i];
}

GJ_REALTIME static void curve(float *out, float from, float to, int position, int length,
                              size_t count)
{
    const float step = 1 / (float)length;
#pragma omp simd
    for (int i = 0; i < (int)count; i++) {
        const float left = gj_clip((float)(length - position - i) * step, 0, 1);
        out[i] = to + (from - to) * left * left * (3 - 2 * left);
    }
}

GJ_REALTIME static void confine(float *samples, const float *bound, float floor, float ratio,
                                size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float limit = ratio * gj_larger(fabsf(bound[i]), floor);
        samples[i] = gj_clip(samples[i], -limit, limit);
    }
}

const struct gj_signal_kernels GJ_FOR_ISA(gj_signal_kernels) = {fir,   reverse, clean,  mix,
                                                                blend, curve,   confine};
