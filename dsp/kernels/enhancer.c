#include "dsp/kernels/enhancer.h"

#include "dsp/kernels/elementary.h"
#include "dsp/kernels/integers.h"
#include "dsp/kernels/shared.h"

// As in lab/network/enhancer/, which defines the features too.
#define SLOWEST (1.0F / 400)
#define MEAN_RATE (1.0F / 125)
#define MOST_RISE 0.5F

#define LARGEST_WORD 32000

enum {
    BINS = GJ_ENHANCER_BINS,
    // A tile of sums, which stay in registers: so many outputs, of a strip of two vectors.
    STRIP = 2 * FLOAT_LANES,
    TILE_ROWS = GJ_VECTOR_BYTES == 64 ? GJ_PLANAR_ROWS : GJ_PLANAR_ROWS / 2,
};

typedef uint32_t vbits __attribute__((vector_size(GJ_VECTOR_BYTES)));

// Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
static inline vbits rounded(vfloat value)
{
    return (vbits)(value + 0x1.8p23F);
}

// One vector of columns, with the words of two rows in each lane. Returns the size of a step.
INLINE vfloat quantise(vshort (*to)[2], int half, const float *in, size_t rows, size_t columns)
{
    // Magnitudes compare as integers do.
    int32_t largest[FLOAT_LANES] = {0};
    for (size_t row = 0; row < rows; row += 2) {
        const vint first = (vint)vabs(load(in + row * columns));
        const vint second = (vint)vabs(load(in + (row + 1) * columns));
#pragma omp simd
        for (int i = 0; i < FLOAT_LANES; i++) {
            const int32_t larger = first[i] > second[i] ? first[i] : second[i];
            largest[i] = larger > largest[i] ? larger : largest[i];
        }
    }
    const vfloat step = load((const float *)largest) * (1.0F / LARGEST_WORD) + 1e-12F;
    const vfloat scale = 1 / step;
    for (size_t row = 0; row < rows; row += 2)
        to[row / 2][half] = (vshort)((rounded(scale * load(in + row * columns)) & 0xffff) |
                                     rounded(scale * load(in + (row + 1) * columns)) << 16);
    return step;
}

INLINE void multiply_strip(float *out, const struct gj_planar *layer, const float *in,
                           size_t columns, size_t column, const enum gj_planar_ending ending)
{
    vshort words[GJ_MOST_PLANAR_INPUTS / 2][2];
    const struct gj_planar own = *layer;
    const size_t inputs = own.inputs;
    const vfloat steps[2] = {quantise(words, 0, in + column, inputs, columns),
                             quantise(words, 1, in + column + FLOAT_LANES, inputs, columns)};
    for (size_t first = 0; first < own.outputs; first += TILE_ROWS) {
        const int16_t *weights = own.weights + first * inputs;
        vint sums[TILE_ROWS][2] = {{{0}}};
        for (size_t pair = 0; pair < inputs / 2; pair++, weights += 2) {
#pragma GCC unroll 8
            for (int row = 0; row < TILE_ROWS; row++) {
                const vshort weight = splat_pair(weights + row * inputs);
                sums[row][0] = add_pairs(sums[row][0], words[pair][0], weight);
                sums[row][1] = add_pairs(sums[row][1], words[pair][1], weight);
            }
        }
#pragma GCC unroll 16
        for (int i = 0; i < 2 * TILE_ROWS; i++) {
            const size_t row = first + i / 2, at = column + i % 2 * FLOAT_LANES;
            const vfloat value = load(own.bias + row * GJ_PLANAR_COLUMNS + at % GJ_PLANAR_COLUMNS) +
                                 own.scales[row] * steps[i % 2] *
                                     __builtin_convertvector(sums[i / 2][i % 2], vfloat);
            float *to = out + row * columns + at;
            store(to, ending == GJ_PLANAR_ADDED       ? value + load(to)
                      : ending == GJ_PLANAR_RECTIFIED ? (vfloat)((vint)value & (value > 0))
                                                      : value);
        }
    }
}

GJ_REALTIME static void planar(float *out, const struct gj_planar *layer, const float *in,
                               size_t columns, enum gj_planar_ending ending)
{
    for (size_t column = 0; column < columns; column += STRIP) {
        if (ending == GJ_PLANAR_ADDED)
            multiply_strip(out, layer, in, columns, column, GJ_PLANAR_ADDED);
        else if (ending == GJ_PLANAR_RECTIFIED)
            multiply_strip(out, layer, in, columns, column, GJ_PLANAR_RECTIFIED);
        else
            multiply_strip(out, layer, in, columns, column, GJ_PLANAR_PLAIN);
    }
}

GJ_REALTIME static void normalise(float *to, const float *from, size_t rows)
{
    enum { VECTORS = GJ_PLANAR_COLUMNS / FLOAT_LANES };
    float scales[GJ_PLANAR_COLUMNS];
    vfloat squares[VECTORS] = {{0}};
    for (size_t row = 0; row < rows; row++) {
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++) {
            const vfloat value = load(from + row * GJ_PLANAR_COLUMNS + i * FLOAT_LANES);
            squares[i] += value * value;
        }
    }
    memcpy(scales, squares, sizeof scales);
#pragma omp simd
    for (int i = 0; i < GJ_PLANAR_COLUMNS; i++)
        scales[i] = 1 / sqrtf(scales[i] / (float)rows + 1e-5F);
    for (size_t at = 0; at < rows * GJ_PLANAR_COLUMNS; at += FLOAT_LANES)
        store(to + at, load(from + at) * load(scales + at % GJ_PLANAR_COLUMNS));
}

GJ_REALTIME static void remember(float *out, float *state, const float *gates, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        state[i] += (SLOWEST + (1 - SLOWEST) * logistic(gates[i])) * (gates[count + i] - state[i]);
        out[i] = state[i] * gj_larger(0, gates[2 * count + i]);
    }
}

static inline float power(float re, float im)
{
    return re * re + im * im;
}

// a times the conjugate of b, over their mean power, into two rows.
INLINE void likeness(float *to, float a_re, float a_im, float b_re, float b_im, float floor)
{
    const float scale = 2 / (power(a_re, a_im) + power(b_re, b_im) + floor);
    to[0] = (a_re * b_re + a_im * b_im) * scale;
    to[BINS] = (a_im * b_re - a_re * b_im) * scale;
}

GJ_REALTIME static void features(float *to, struct gj_enhancer_means *means,
                                 const struct gj_enhancer_spectra *spectra)
{
    const struct gj_spectrum out = spectra->parts[GJ_PART_OUTPUT];
    const struct gj_spectrum removed = spectra->parts[GJ_PART_REMOVED];
    const struct gj_spectrum apart = spectra->parts[GJ_PART_DIFFERENCE];
    const struct gj_spectrum past = spectra->parts[GJ_PART_PAST];
    const struct gj_spectrum ahead = spectra->ahead, echo = spectra->echo, feed = spectra->feed;
    float total = 0, total_log = 0, logs[BINS];
#pragma omp simd reduction(+ : total)
    for (int k = 0; k < BINS; k++)
        total += power(out.re[k], out.im[k]);
    means->weight = (1 - MEAN_RATE) * means->weight + 1;
    const float rate = 1 / means->weight;
    means->level += rate * (total / BINS - means->level);
    const float floor = 1e-7F * means->level + GJ_TINY_POWER;
    float *mean = means->logs;
#pragma omp simd reduction(+ : total_log)
    for (int k = 0; k < BINS; k++) {
        logs[k] = quick_log(power(out.re[k], out.im[k]) + floor);
        mean[k] += rate * (logs[k] - mean[k]);
        total_log += mean[k];
    }
    const float log_level = quick_log(means->level + GJ_TINY_POWER);
#pragma omp simd
    for (int k = 0; k < BINS; k++) {
        const float re = out.re[k], im = out.im[k];
        const float sum_re = re + removed.re[k], sum_im = im + removed.im[k];
        const float sum = quick_log(power(sum_re, sum_im) + floor);
        to[k] = (logs[k] - mean[k]) * (1 / 3.0F);
        to[BINS + k] = (mean[k] - total_log / BINS) * (1 / 3.0F);
        to[2 * BINS + k] = (logs[k] - log_level + 5) / 4;
        to[3 * BINS + k] = (sum - logs[k]) / 2;
        to[4 * BINS + k] = (quick_log(power(apart.re[k], apart.im[k]) + floor) - sum + 2) / 4;
        to[5 * BINS + k] = (quick_log(power(ahead.re[k], ahead.im[k]) + floor) - sum) * (1 / 1.5F);
        to[6 * BINS + k] =
            quick_log(1 + power(echo.re[k], echo.im[k]) / (power(re, im) + floor)) / 4;
        likeness(to + 7 * BINS + k, apart.re[k], apart.im[k], sum_re, sum_im, floor);
        likeness(to + 9 * BINS + k, removed.re[k], removed.im[k], re, im, floor);
        likeness(to + 11 * BINS + k, re, im, past.re[k], past.im[k], floor);
        likeness(to + 13 * BINS + k, re, im, out.re[k - 1], out.im[k - 1], floor);
        to[15 * BINS + k] = quick_log(1 + 1e4F * power(feed.re[k], feed.im[k])) * (1 / 6.0F);
    }
#pragma omp simd
    for (int i = 0; i < GJ_ENHANCER_FEATURES * BINS; i++)
        to[i] = gj_clip(to[i], -4, 4);
}

GJ_REALTIME static void decode(float *outputs, const float *priors)
{
    const float *rise = outputs + (2 + 2 * GJ_PARTS) * BINS, *trust = rise + BINS;
#pragma omp simd
    for (int i = 0; i < 2 * BINS; i++) {
        const float own = 3 * outputs[i];
        outputs[i] = logistic(own + logistic(3 * trust[i]) * (priors[i] - own));
    }
#pragma omp simd
    for (int k = 0; k < BINS; k++)
        outputs[BINS + k] *= 1 + MOST_RISE * logistic(3 * rise[k]);
    for (int row = 0; row < 2 * GJ_PARTS; row++) {
        float *weights = outputs + (2 + row) * BINS;
#pragma omp simd
        for (int k = 0; k < BINS; k++)
            weights[k] = outputs[k] * ((float)(row == 0) + weights[k] / (1 + fabsf(weights[k])));
    }
}

const struct gj_enhancer_kernels GJ_FOR_ISA(gj_enhancer_kernels) = {planar, normalise, remember,
                                                                    features, decode};
