// All that a stage or a filter may know of the analysis.
#pragma once

#include "dsp/base/observation.h"

#include <stdbool.h>

enum { GJ_MOST_TONES = 8 };

struct gj_cues {
    bool learning; // false while frozen, or with one microphone
    // From 0 to 1.
    float talker; // how surely the talker speaks; 0 unprotected
    float solo;   // the same, but near 0 if any other direction has lately been heard
    float absent; // not even a weak source is in front

    bool talker_cancelled;
    bool noise_moved;        // or started; true for one hop
    struct gj_spectrum leak; // the talker's share in the difference, by pool
    struct gj_observation observation;
    const float *spared; // by bin: the share of the sum that is to be left as it is
    int n_tones;         // steady ones from the front
    const size_t *tone_bins;
};
