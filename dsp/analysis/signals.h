// What the analysis hears of the main path.
#pragma once

#include "dsp/base/history.h"

// Each history holds two hops more than the longest delay.
struct gj_signals {
    const struct gj_history *inputs;           // a pair's, as they came
    const struct gj_history *mics;             // all, after the echo stage
    const double *delays;                      // the frames by which steering holds each back
    const struct gj_history *sum, *difference; // the second is the cues' view of them all
    const struct gj_history *reference;        // lags those by `blocker`; NULL for one microphone
    const struct gj_history *echo;       // what was taken out of the sum; NULL if nothing lately
    const struct gj_history *cancelled;  // lags the sum by `canceller`
    const struct gj_history *guarded;    // the same after the guard: the post-filter's input
    size_t steering, blocker, canceller; // frames
    bool silent;                         // digitally
    bool probing;                        // the sound in the room is the engine's own
};
