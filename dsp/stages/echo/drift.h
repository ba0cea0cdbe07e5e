// Follows the drift between the loudspeakers' clock and the microphones': a Kalman filter of two
// states, the delay and its rate, which observes the slope of the phase between the echo and its
// estimate.
#pragma once

#include "dsp/kernels/echo.h"
#include "dsp/stages/echo/feeds.h"

// The error covariance, in microseconds and hops.
struct gj_drift {
    float delay, cross, rate;
};

// The delay is known to within `deviation_us`, and the rate no better than at first.
GJ_REALTIME void gj_drift_reset(struct gj_drift *drift, float deviation_us);

// The prediction, over so many hops.
GJ_REALTIME void gj_drift_wait(struct gj_drift *drift, float hops);

// The correction, of the feeds' delay and drift.
GJ_REALTIME void gj_drift_follow(struct gj_drift *drift, const struct gj_regression *timing,
                                 struct gj_feeds *feeds);
