// A dense layer and its gradients, with products in bfloat16. Rows come in multiples of 16.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint16_t bfloat;

enum { LANES = 16, MOST_VALUES = 1 << 17 };

// fused.py fills these in. `stride` is the outputs, rounded up to LANES. Each word of a packed
// matrix holds two neighbouring terms of a sum.
struct layer {
    size_t inputs, stride, bands;
    const uint32_t *forward;  // inputs / 2 by stride
    const uint32_t *backward; // stride / 2 by inputs
    const float *bias;        // bands by stride
    float *weight_gradient;   // inputs by stride
    float *bias_gradient;
};

static inline float widened(bfloat value)
{
    const uint32_t bits = (uint32_t)value << 16;
    float wide;
    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

static inline uint32_t rounded_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits + 0x8000;
}

static inline bfloat narrowed(float value)
{
    return (bfloat)(rounded_bits(value) >> 16);
}

// The rows of `in` are `pitch` apart.
void layer_forward(const struct layer *layer, const bfloat *in, size_t pitch, float *out,
                   size_t rows);

// Adds to the layer's gradients, and gives that of its input unless `in_gradient` is NULL. Neither
// side has more than MOST_VALUES.
void layer_backward(const struct layer *layer, const bfloat *in, size_t pitch,
                    const float *out_gradient, float *in_gradient, size_t rows);
