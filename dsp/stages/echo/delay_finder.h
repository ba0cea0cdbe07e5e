// Finds how long after the feed its echo arrives, or that the feed is the later of the two.
//
// A feed with a microphone in it, as under software monitoring, would let the filter predict the
// talker and cancel them. Only the order in time tells that from an echo.
#pragma once

#include "dsp/stages/echo/correlator.h"

struct gj_delay_finder {
    struct gj_grid grid;
    struct gj_correlator feed, mics[GJ_MOST_MICROPHONES];
    int n_mics;
    int agreed;      // hops for which the echo's peak has stayed where it is
    int late_agreed; // likewise for the peak of a late feed

    // The results. The last two hold while `found`.
    bool found;
    double delay; // frames
    float gain;   // of the echo's path, roughly

    double late_s;     // for which the feed will still count as late, unless that is seen again
    double late_delay; // frames
};

void gj_delay_finder_init(struct gj_delay_finder *finder, struct gj_arena *arena,
                          const struct gj_grid *grid, int n_mics, double most_delay_s);

// Forgets the echo. What it knows of a late feed stays.
GJ_REALTIME void gj_delay_finder_reset(struct gj_delay_finder *finder);

// Once a hop, with frames of the same moment. The echo is looked for in microphone `mic`.
GJ_REALTIME void gj_delay_finder_search(struct gj_delay_finder *finder, struct gj_spectrum feed,
                                        const struct gj_spectrum *heard, int mic);
