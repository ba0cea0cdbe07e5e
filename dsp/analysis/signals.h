// What the analysis hears of the main path.
#pragma once

#include "dsp/base/history.h"

// Each history holds two hops more than the longest delay.
struct gj_signals {
    const struct gj_history *inputs; // both, as they came
    const struct gj_history *sum, *difference;
    const struct gj_history *reference; // lags those by `blocker`
    const struct gj_history *echo;      // what was taken out of the sum; NULL if nothing lately
    const struct gj_history *cancelled; // lags the sum by `canceller`
    const struct gj_history *guarded;   // the same after the guard: the post-filter's input
    size_t blocker, canceller;          // frames
};
