// Small functions of one float that a compiler can inline and vectorise; fminf and fmaxf are calls.
#pragma once

#include <math.h>

static inline float gj_smaller(float a, float b)
{
    return a < b ? a : b;
}

static inline float gj_larger(float a, float b)
{
    return a > b ? a : b;
}

static inline float gj_clip(float value, float least, float most)
{
    return gj_smaller(gj_larger(value, least), most);
}

// Where a parabola through three neighbouring values peaks, in steps from the middle one.
static inline float gj_peak_offset(float before, float middle, float after)
{
    const float bend = 2 * middle - before - after;
    return bend > 0 ? gj_clip(0.5F * (after - before) / bend, -0.5F, 0.5F) : 0;
}

// A soft decision, from 0 to 1, on whether `value` is above `threshold`.
static inline float gj_soft_above(float value, float threshold, float softness)
{
    return 1 / (1 + expf(gj_smaller((threshold - value) / softness, 30)));
}
