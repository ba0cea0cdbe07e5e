#include "lab/network/enhancer/products.h"

#ifdef __AVX512BF16__
#include <immintrin.h>
#endif

// The floats in a register, and the registers of sums. Without AVX-512 there are half as many.
#ifdef __AVX512F__
enum { VECTOR = 16, SUMS = 16, WIDEST = 4 };
#else
enum { VECTOR = 8, SUMS = 8, WIDEST = 2 };
#endif

typedef float floats __attribute__((vector_size(4 * VECTOR), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * VECTOR), aligned(4), may_alias));
typedef uint32_t word __attribute__((may_alias));

// out = start + left * right. The rows of `start` repeat after `period`, a power of two.
struct product {
    const word *left, *right;
    size_t left_pitch, left_step; // words from row to row, and from term to term
    size_t terms, columns;        // pairs, and floats
    const float *start;
    size_t period;
    float *out;
};

static inline __attribute__((always_inline)) void add_pairs(floats *sum, uint32_t left,
                                                            const words *right)
{
    const words each = left - (words){0};
#ifdef __AVX512BF16__
    *sum = _mm512_dpbf16_ps(*sum, (__m512bh)*right, (__m512bh)each);
#else
    *sum += (floats)(each << 16) * (floats)(*right << 16);
    *sum += (floats)(each & 0xffff0000) * (floats)(*right & 0xffff0000);
#endif
}

// A tile of sums that stays in registers.
static inline __attribute__((always_inline)) void
multiply_columns(const struct product *product, size_t rows, size_t column, const int vectors)
{
    const struct product p = *product;
    const int height = vectors == 3 ? 4 : SUMS / vectors;
    for (size_t row = 0; row < rows; row += height) {
        floats sums[16];
#pragma GCC unroll 16
        for (int i = 0; i < height * vectors; i++) {
            const size_t from = (row + i / vectors) & (p.period - 1);
            sums[i] = *(const floats *)(p.start + from * p.columns + column + i % vectors * VECTOR);
        }
        const word *left = p.left + row * p.left_pitch, *right = p.right + column;
        for (size_t term = 0; term < p.terms; term++, left += p.left_step, right += p.columns) {
#pragma GCC unroll 16
            for (int i = 0; i < height * vectors; i++)
                add_pairs(&sums[i], left[i / vectors * p.left_pitch],
                          (const words *)right + i % vectors);
        }
#pragma GCC unroll 16
        for (int i = 0; i < height * vectors; i++)
            *(floats *)(p.out + (row + i / vectors) * p.columns + column + i % vectors * VECTOR) =
                sums[i];
    }
}

static void multiply(const struct product *product, size_t rows)
{
    size_t column = 0;
    for (; column + WIDEST * VECTOR <= product->columns; column += WIDEST * VECTOR)
        multiply_columns(product, rows, column, WIDEST);
    const size_t left = (product->columns - column) / VECTOR;
    if (left == 3)
        multiply_columns(product, rows, column, 3);
    else if (left == 2)
        multiply_columns(product, rows, column, 2);
    else if (left == 1)
        multiply_columns(product, rows, column, 1);
}

void layer_forward(const struct layer *layer, const bfloat *in, size_t pitch, float *out,
                   size_t rows)
{
    multiply(&(struct product){(const word *)in, layer->forward, pitch / 2, 1, layer->inputs / 2,
                               layer->stride, layer->bias, layer->bands, out},
             rows);
}

void layer_backward(const struct layer *layer, const bfloat *in, size_t pitch,
                    const float *out_gradient, float *in_gradient, size_t rows)
{
    static const float zeros[256];
    _Alignas(64) uint32_t paired_in[MOST_VALUES / 2], paired_out[MOST_VALUES / 2];
    const size_t inputs = layer->inputs, stride = layer->stride;
    for (size_t row = 0; row < rows; row += 2) {
        for (size_t at = 0; at < inputs; at += VECTOR) {
            const bfloat *first = in + row * pitch + at, *second = first + pitch;
#pragma omp simd
            for (int i = 0; i < VECTOR; i++)
                paired_in[row / 2 * inputs + at + i] = first[i] | (uint32_t)second[i] << 16;
        }
        for (size_t at = 0; at < stride; at += VECTOR) {
            const floats *first = (const floats *)(out_gradient + row * stride + at);
            const floats *second = first + stride / VECTOR;
            *(words *)(paired_out + row / 2 * stride + at) =
                ((words)*first + 0x8000) >> 16 | (((words)*second + 0x8000) & 0xffff0000);
            float *bias = layer->bias_gradient + at;
            *(floats *)(bias + (row & (layer->bands - 1)) * stride) += *first;
            *(floats *)(bias + ((row + 1) & (layer->bands - 1)) * stride) += *second;
        }
    }
    multiply(&(struct product){paired_in, paired_out, 1, inputs, rows / 2, stride,
                               layer->weight_gradient, 0, layer->weight_gradient},
             inputs);
    if (!in_gradient)
        return;
    bfloat *narrow = (bfloat *)paired_out;
#pragma omp simd
    for (size_t i = 0; i < rows * stride; i++)
        narrow[i] = narrowed(out_gradient[i]);
    multiply(&(struct product){(const word *)narrow, layer->backward, stride / 2, 1, stride / 2,
                               inputs, zeros, 1, in_gradient},
             rows);
}
