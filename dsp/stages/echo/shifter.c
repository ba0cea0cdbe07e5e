#include "dsp/stages/echo/shifter.h"

#include <math.h>

#define SHIFT_HZ 1.5

// A room's modes outlast the filter below the first. It is short above the second, and its delay is
// not exact near half the rate.
#define BOTTOM_HZ 70
#define TOP_HZ 16000
#define TOP_SHARE 0.42

// Corners in a geometric series leave the mirror image over 30 dB down.
#define FIRST_CORNER_HZ 10
#define CORNER_RATIO 2.5

// Butterworth's, of the second order. `side` is 1 for a low-pass and -1 for a high-pass.
static struct gj_band_edge butterworth(double share, int side)
{
    const double k = tan(M_PI * share), scale = 1 / (1 + M_SQRT2 * k + k * k);
    const double gain = side > 0 ? k * k * scale : scale;
    return (struct gj_band_edge){
        .forward = {gain, 2 * side * gain, gain},
        .back = {2 * (1 - k * k) * scale, (M_SQRT2 * k - 1 - k * k) * scale},
    };
}

void gj_shifter_init(struct gj_shifter *shifter, double rate)
{
    *shifter = (struct gj_shifter){
        .band = {butterworth(BOTTOM_HZ / rate, -1), butterworth(fmin(TOP_HZ / rate, TOP_SHARE), 1)},
        .phase = {1, 0},
        .turn = {cos(2 * M_PI * SHIFT_HZ / rate), sin(2 * M_PI * SHIFT_HZ / rate)},
    };
    for (int i = 0; i < GJ_SHIFTER_SECTIONS; i++) {
        const double k = M_PI * FIRST_CORNER_HZ * pow(CORNER_RATIO, i) / rate;
        shifter->poles[i] = (1 - k) / (1 + k);
    }
}

static double filter(struct gj_band_edge *biquad, double in)
{
    const double out = biquad->forward[0] * in + biquad->state[0];
    biquad->state[0] = biquad->forward[1] * in + biquad->back[0] * out + biquad->state[1];
    biquad->state[1] = biquad->forward[2] * in + biquad->back[1] * out;
    return out;
}

void gj_shifter_run(struct gj_shifter *shifter, float *to, const float *from, size_t n_frames)
{
    const struct gj_phasor turn = shifter->turn;
    for (size_t n = 0; n < n_frames; n++) {
        const double band = filter(&shifter->band[1], filter(&shifter->band[0], from[n]));
        double parts[2] = {band, band};
        for (int i = 0; i < GJ_SHIFTER_SECTIONS; i++) {
            const double in = parts[i % 2], out = shifter->states[i] - shifter->poles[i] * in;
            shifter->states[i] = in + shifter->poles[i] * out;
            parts[i % 2] = out;
        }
        const double re = shifter->phase.re, im = shifter->phase.im;
        to[n] = (float)(re * parts[1] - im * parts[0]);
        shifter->phase =
            (struct gj_phasor){re * turn.re - im * turn.im, re * turn.im + im * turn.re};
    }
}
