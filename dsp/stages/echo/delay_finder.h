// Finds how long after the feed its echo arrives: generalised cross-correlation with the phase
// transform (GCC-PHAT), up to about 4 kHz, kept as one running cross-spectrum for each hop of lag.
#pragma once

#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/echo.h"

#include <stdbool.h>

#define GJ_MOST_ECHO_DELAY_S 0.52

// Under 200 Hz there is more rumble than echo.
enum { GJ_FINDER_FIRST_BIN = 6, GJ_FINDER_BINS = 128, GJ_MOST_FINDER_LAGS = 40 };

struct gj_delay_finder {
    const struct gj_echo_kernels *kernels;
    struct gj_grid grid;
    struct gj_transform transform;
    size_t lags, frames, searched_frame;
    size_t turn;    // the lag that is looked at next
    float *mean[2]; // the power of the feed and of the microphone, by bin
    struct gj_spectrum heard;
    struct gj_spectrum past[GJ_MOST_FINDER_LAGS]; // the whitened feed: a ring
    float past_level[GJ_MOST_FINDER_LAGS];        // its level before that
    struct gj_spectrum cross[GJ_MOST_FINDER_LAGS];
    float energy[GJ_MOST_FINDER_LAGS]; // of each of those
    float height;                      // of the last peak
    int agreed;                        // hops for which a clear peak has stayed where it is

    // The results. The last two hold while `found`.
    bool found;
    double delay; // frames
    float gain;   // of the echo's path, roughly
};

void gj_delay_finder_init(struct gj_delay_finder *finder, struct gj_arena *arena,
                          const struct gj_grid *grid);

GJ_REALTIME void gj_delay_finder_reset(struct gj_delay_finder *finder);

// Once a hop, with a frame of the feed.
GJ_REALTIME void gj_delay_finder_take(struct gj_delay_finder *finder, struct gj_spectrum feed);

// After that, with the microphone's frame of the same moment. If a hop goes by without a search,
// the next one starts afresh.
GJ_REALTIME void gj_delay_finder_search(struct gj_delay_finder *finder, struct gj_spectrum heard);
