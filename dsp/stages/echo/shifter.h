// Moves every frequency up by 1.5 Hz, and keeps the band that the feedback's filter can
// cancel. A held note then slides in phase against its own echo, so the filter can tell the two
// apart.
#pragma once

#include "dsp/base/biquad.h"
#include "dsp/base/realtime.h"

#include <stddef.h>

enum { GJ_SHIFTER_SECTIONS = 12 };

struct gj_shifter {
    struct gj_biquad band[2];
    // Even sections make one all-pass filter and odd ones another, a quarter of a turn apart.
    double poles[GJ_SHIFTER_SECTIONS], states[GJ_SHIFTER_SECTIONS];
    struct gj_phasor {
        double re, im;
    } phase, turn;
};

void gj_shifter_init(struct gj_shifter *shifter, double rate);

GJ_REALTIME void gj_shifter_run(struct gj_shifter *shifter, float *to, const float *from,
                                size_t n_frames);
