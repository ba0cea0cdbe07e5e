// Tells when the feeds are panned as they have not lately been, as when a second far voice starts
// on the other loudspeaker. The filter has yet to learn that mix, so its poor fit is no sign of
// change.
#pragma once

#include "dsp/stages/echo/feeds.h"

// Covariances of the aligned mid and side.
struct gj_panning {
    struct gj_feed_covariance {
        double mid, side, cross;
    } recent, usual;
};

// Once a hop.
GJ_REALTIME bool gj_panning_is_new(struct gj_panning *panning, const struct gj_feeds *feeds);
