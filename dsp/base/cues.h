// All that a stage or a filter may know of the analysis.
#pragma once

#include "dsp/base/observation.h"

#include <stdbool.h>

struct gj_cues {
    bool reversed; // in_2 is to be turned over
    bool single;   // one input is to stand in for both
    int kept;      // which
    bool learning; // false while frozen or single

    double lead_s;           // where the talker is: the time by which they reach in_2 before in_1
    struct gj_spectrum leak; // their share in the difference that steering leaves, by pool

    float speaking; // how surely a wanted voice does, from 0 to 1

    // From 0 to 1, and 0 unprotected.
    float talker; // how surely the talker speaks
    float solo;   // the same, but near 0 if any noise has lately been heard
    bool talker_cancelled;
    bool noiseless; // a canceller could only change the talker's own reverberation

    struct gj_observation observation;
    bool noise_moved; // or started; true for one hop

    // For the post-filter, in the bands of filterbank.h; NULL to leave the voice as it is.
    const float *gains;
    bool fine_gains; // they resolve a voice's harmonics, and are worth a long filter
};
