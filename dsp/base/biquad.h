// A filter of the second order, in double precision, as low corners need.
#pragma once

#include <math.h>

struct gj_biquad {
    double b[3], a[2], state[2];
};

// From an analogue section, (high s^2 + band s / q + low) / (s^2 + s / q + 1), by the bilinear
// transform. `share` is the corner over the rate.
static inline struct gj_biquad gj_biquad_for(double share, double q, double high, double band,
                                             double low)
{
    const double k = tan(M_PI * share), scale = 1 / (1 + k / q + k * k);
    return (struct gj_biquad){
        .b = {scale * (high + band * k / q + low * k * k), scale * 2 * (low * k * k - high),
              scale * (high - band * k / q + low * k * k)},
        .a = {scale * 2 * (k * k - 1), scale * (1 - k / q + k * k)},
    };
}

static inline double gj_biquad_run(struct gj_biquad *section, double in)
{
    const double out = section->b[0] * in + section->state[0];
    section->state[0] = section->b[1] * in - section->a[0] * out + section->state[1];
    section->state[1] = section->b[2] * in - section->a[1] * out;
    return out;
}
