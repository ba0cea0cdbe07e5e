// Finds where the voices are, by GCC-PHAT over the bins that the evidence gives to voices.
#pragma once

#include "dsp/analysis/evidence.h"
#include "dsp/analysis/gcc_phat.h"

struct gj_localiser {
    struct gj_correlogram voices, others;
    float *voice_share, *other_share; // by bin
    float sound, speech;              // recent weights: of all bins, and of those that are a voice
};

struct gj_sighting {
    bool found;
    float clarity; // the share of the sound that is surely a voice
    double lead_s;
    float power;
};

struct gj_sightings {
    bool sounding;             // a voice does where the steering points
    struct gj_sighting talker; // found if that is the clearest
    struct gj_sighting other;
};

void gj_localiser_init(struct gj_localiser *localiser, struct gj_arena *arena,
                       const struct gj_gcc *gcc);

GJ_REALTIME void gj_localiser_forget(struct gj_localiser *localiser);

// Once a hop, after gj_gcc_take. The evidence's two kinds of voice are a guess, which this
// corrects. With `past_rival` it passes over what the canceller removes, so that a known rival
// hides nobody.
GJ_REALTIME struct gj_sightings gj_localiser_listen(struct gj_localiser *localiser,
                                                    const struct gj_gcc *gcc,
                                                    struct gj_evidence *evidence, double lead_s,
                                                    bool past_rival);
