// All that a stage or a filter may know of the analysis.
#pragma once

#include "dsp/base/mixing.h"
#include "dsp/base/observation.h"

#include <stdbool.h>

struct gj_cues {
    bool turned;   // for one tick: the mixing has changed so that what was learned is void
    bool single;   // the differences are empty
    bool learning; // false while frozen or single
    struct gj_mixing mixing; // with any bad microphone left out or turned over
    // The blend of the differences that the networks hear as one.
    float view[GJ_MOST_MICROPHONES - 1];

    double lead_s;                       // where the talker is, as in compass.h
    double leads_s[GJ_MOST_MICROPHONES]; // by which they reach each microphone early
    // Their share in each difference that steering leaves, by pool.
    struct gj_spectrum leaks[GJ_MOST_MICROPHONES - 1];

    float speaking; // how surely a wanted voice does, from 0 to 1

    // From 0 to 1, and 0 unprotected.
    float talker;      // how surely the talker speaks
    float single_talk; // the same, but near 0 if any noise has lately been heard
    bool talker_cancelled;
    bool noiseless; // a canceller could only change the talker's own reverberation

    struct gj_observation observation;

    // For the post-filter, in the bands of filterbank.h; NULL to leave the voice as it is.
    const float *gains;
    bool fine_gains; // they resolve a voice's harmonics, and are worth a long filter
    // The voice network's own, with no floor: for the next half hop, and for a hop ago.
    const float *gains_now, *gains_past;
};
