// Finds where the voices are, by GCC-PHAT over the bins that the evidence gives to voices.
#pragma once

#include "dsp/analysis/evidence.h"
#include "dsp/analysis/gcc_phat.h"

// Two delays closer than this are one place.
#define GJ_SAME_PLACE_S 50e-6

struct gj_localiser {
    struct gj_correlogram everything, voices, others;
    float *voice_share, *other_share; // by bin
};

struct gj_sighting {
    bool talker;  // a voice sounds where the steering points
    bool leading; // and is the clearest, at talker_lead_s
    bool other;   // a voice sounds at other_lead_s
    double talker_lead_s, other_lead_s;
};

void gj_localiser_init(struct gj_localiser *localiser, struct gj_arena *arena,
                       const struct gj_gcc *gcc);

GJ_REALTIME void gj_localiser_forget(struct gj_localiser *localiser);

// Once a hop, after gj_gcc_take. The evidence's two kinds of voice are a guess, which this
// corrects. With `unmasking` it passes over what the canceller removes, so that a known rival hides
// nobody.
GJ_REALTIME struct gj_sighting gj_localiser_listen(struct gj_localiser *localiser,
                                                   const struct gj_gcc *gcc,
                                                   struct gj_evidence *evidence, double lead_s,
                                                   bool unmasking);
