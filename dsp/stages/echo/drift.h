// Follows the drift between the loudspeakers' clock and the microphones': a Kalman filter of two
// states, the delay and its rate, which observes the slope of the phase between the echo and its
// estimate.
#pragma once

#include "dsp/kernels/echo.h"
#include "dsp/stages/echo/feeds.h"

// The error covariance, in microseconds and hops.
struct gj_drift {
    float delay, cross, rate;
    float youth; // falls from 1 as it observes
};

// For a new filter, which takes the present delay for right.
GJ_REALTIME void gj_drift_reset(struct gj_drift *drift);

// After the delay has been moved to where the finder has it.
GJ_REALTIME void gj_drift_jump(struct gj_drift *drift);

// The prediction, over so many hops.
GJ_REALTIME void gj_drift_wait(struct gj_drift *drift, float hops);

// The correction, of the feeds' delay and drift.
GJ_REALTIME void gj_drift_follow(struct gj_drift *drift, const struct gj_regression *timing,
                                 struct gj_feeds *feeds);
