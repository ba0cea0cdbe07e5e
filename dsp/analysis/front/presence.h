// Decides by direction alone how much of a frame is the talker's. The talker is whatever sounds
// from where the steering points: level and kind of sound play no part.
#pragma once

#include "dsp/analysis/gcc_phat.h"

// All from 0 to 1. Starts zeroed.
struct gj_presence {
    float leading;   // the talker is the strongest source
    float alone;     // and there is little else
    float lately;    // `leading`, with the room's decay
    float absent;    // not even a weak source is in front
    float other;     // some other direction leads
    float elsewhere; // it stands out as far as a leading talker would
    float rival;     // the share of recent frames that it led
    float sharpness; // of the fit in front, averaged
};

// The largest delay from the steering that counts as in front.
GJ_REALTIME float gj_front_s(float spacing_m);

GJ_REALTIME void gj_presence_judge(struct gj_presence *presence, const struct gj_gcc *gcc,
                                   const struct gj_correlogram *all, float spacing_m);
