// A gain that follows the noise takes some of the talker too. This gives each band back what the
// talker has lost of late, which leaves the band's ratio of talker to noise as it is and keeps the
// colour of the voice.
#pragma once

#include "dsp/kernels/recurrent.h"

// Starts zeroed.
struct gj_make_up {
    float offered[GJ_MASK_BANDS], passed[GJ_MASK_BANDS]; // the talker, before and after the cut
};

// With the talker's power in a frame, and the gains that the frame met. The past fades as far as
// the frame has `weight`. `idle` is a power that brings the make-up back to 1 while nobody speaks.
GJ_REALTIME void gj_make_up_learn(struct gj_make_up *make_up, const float *talker,
                                  const float *cuts, float weight, float idle);

GJ_REALTIME void gj_make_up_gains(const struct gj_make_up *make_up, float *gains);
