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

void gj_shifter_init(struct gj_shifter *shifter, double rate)
{
    *shifter = (struct gj_shifter){
        .band = {gj_biquad_for(BOTTOM_HZ / rate, M_SQRT1_2, 1, 0, 0),
                 gj_biquad_for(fmin(TOP_HZ / rate, TOP_SHARE), M_SQRT1_2, 0, 0, 1)},
        .phase = {1, 0},
        .turn = {cos(2 * M_PI * SHIFT_HZ / rate), sin(2 * M_PI * SHIFT_HZ / rate)},
    };
    for (int i = 0; i < GJ_SHIFTER_SECTIONS; i++) {
        const double k = M_PI * FIRST_CORNER_HZ * pow(CORNER_RATIO, i) / rate;
        shifter->poles[i] = (1 - k) / (1 + k);
    }
}

void gj_shifter_run(struct gj_shifter *shifter, float *to, const float *from, size_t n_frames)
{
    const struct gj_phasor turn = shifter->turn;
    for (size_t n = 0; n < n_frames; n++) {
        const double band =
            gj_biquad_run(&shifter->band[1], gj_biquad_run(&shifter->band[0], from[n]));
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
