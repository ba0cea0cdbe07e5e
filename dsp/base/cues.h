// All that a stage or a filter may know of the analysis.
#pragma once

#include "dsp/kernels/bins.h"

#include <stdbool.h>

enum { GJ_MOST_TONES = 8 };

// A frame of the canceller's output, as a Kalman filter observes it.
struct gj_observation {
    struct gj_spectrum error; // what is still to be cancelled
    const float *variance;    // the power of all in the error that no weights could explain
    float trust;              // 0 to 1: how far a correlated error means that the path has changed
};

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
