// A gain that follows the noise takes some of the talker too. This gives each band back what the
// talker has lost of late, which leaves the band's ratio of talker to noise as it is and keeps the
// colour of the voice.
#pragma once

#include "dsp/stages/wiener.h"

// Starts zeroed.
struct gj_make_up {
    float offered[GJ_WIENER_BANDS], passed[GJ_WIENER_BANDS]; // the talker, before and after the cut
};

// Between gj_wiener_listen and gj_wiener_decide, while the cut is still the one that the frame met.
GJ_REALTIME void gj_make_up_learn(struct gj_make_up *make_up, const struct gj_wiener *wiener,
                                  float absent);

GJ_REALTIME void gj_make_up_apply(const struct gj_make_up *make_up, const struct gj_wiener *wiener,
                                  float *gains);
