// Generalised cross-correlation with the phase transform (GCC-PHAT), up to about 4 kHz, between a
// signal's past and another's present. It is kept as one running cross-spectrum for each hop of
// lag.
#pragma once

#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/echo.h"

#include <stdbool.h>

// Under 200 Hz there is more rumble than echo.
enum { GJ_CORRELATOR_FIRST_BIN = 6, GJ_CORRELATOR_BINS = 128, GJ_MOST_LAGS = 40 };

struct gj_correlation_peak {
    size_t lag;   // hops
    double delay; // frames
    float height; // 1 for a signal and its copy
    bool clear;   // it stands higher over its surroundings than chance would have it
    bool steady;  // and it was there a hop ago
    bool rising;  // one that only lingers from before is no news
};

struct gj_correlator {
    const struct gj_echo_kernels *kernels;
    struct gj_transform transform;
    size_t hop, lags, frames;
    size_t turn;                           // the lag that is looked at next
    float *mean;                           // the signal's power, by bin
    struct gj_spectrum past[GJ_MOST_LAGS]; // the whitened signal: a ring
    float past_level[GJ_MOST_LAGS];        // its level before that
    struct gj_spectrum cross[GJ_MOST_LAGS];
    float energy[GJ_MOST_LAGS]; // of each of those
    struct gj_correlation_peak peak;
};

void gj_correlator_init(struct gj_correlator *correlator, struct gj_arena *arena,
                        const struct gj_grid *grid, double most_delay_s);

// Forgets the correlation, and keeps the signal's past.
GJ_REALTIME void gj_correlator_reset(struct gj_correlator *correlator);

// Once a hop, with a frame of its own signal.
GJ_REALTIME void gj_correlator_take(struct gj_correlator *correlator, struct gj_spectrum frame);

// Then finds the `peak`: how much later the signal comes in the frame that `other` has just taken.
GJ_REALTIME void gj_correlator_search(struct gj_correlator *correlator,
                                      const struct gj_correlator *other);

// The signal's level so many hops ago.
GJ_REALTIME float gj_correlator_level(const struct gj_correlator *correlator, size_t lag);
