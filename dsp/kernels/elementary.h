// Elementary functions that vectorise, good to about one part in 10^5. For kernel sources only.
#pragma once

#include "dsp/base/scalar.h"

#include <stdint.h>

union float_bits {
    float value;
    int32_t bits;
};

static inline float quick_exp(float x)
{
    const float octaves = gj_clip(x, -80, 80) * (float)M_LOG2E;
    const int whole = (int)(octaves + 127.5F);
    const float r = (octaves - (float)(whole - 127)) * (float)M_LN2;
    const union float_bits scale = {.bits = whole << 23};
    return scale.value *
           (1 + r * (1 + r * (1 / 2.F + r * (1 / 6.F + r * (1 / 24.F + r * (1 / 120.F))))));
}

static inline float logistic(float x)
{
    return 1 / (1 + quick_exp(-x));
}

static inline float quick_tanh(float x)
{
    return 2 * logistic(2 * x) - 1;
}

// Of a positive, normal number.
static inline float quick_log(float x)
{
    union float_bits split = {x};
    const int octaves = (split.bits - 0x3f3504f3) >> 23; // leaves 0.707 to 1.414
    split.bits -= octaves * (1 << 23);
    const float z = (split.value - 1) / (split.value + 1);
    return (float)octaves * (float)M_LN2 + z * (2 + z * z * (2 / 3.F + z * z * (2 / 5.F)));
}

// cos(2 pi turns), for up to a thousand turns either way.
static inline float cosine_of_turns(float turns)
{
    const float part = turns - (float)((int)(turns + 1024.5F) - 1024);
    const float x = 2 * (float)M_PI * (0.25F - fabsf(part)), s = x * x;
    return x * (1 - s * (1 / 6.F - s * (1 / 120.F - s * (1 / 5040.F - s * (1 / 362880.F)))));
}
