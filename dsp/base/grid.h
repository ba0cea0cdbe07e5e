// The engine's fixed grid in time and frequency. Everything that adapts does so at a tick, counted
// from the first frame, so the output does not depend on the caller's blocks. The ticks of a hop
// share its work between them.
#pragma once

#include "dsp/kernels/bins.h"

enum {
    GJ_TICKS_PER_HOP = 4,
    GJ_MOST_BINS = 768,
    GJ_MOST_POOLS = GJ_MOST_BINS / GJ_POOL_BINS + 1,
};

// The tick at which the analysis's frames end. What they teach takes effect one tick later, with
// the next hop.
enum { GJ_ANALYSIS_TICK = 3 };

struct gj_grid {
    double rate;
    size_t hop; // frames, about 16 ms; an analysis frame is two hops
    size_t tick;
    double hop_s;
    double bin_hz;
    size_t bins;  // those in use: up to the Nyquist frequency or about 24 kHz; a multiple of 16
    size_t pools; // centred on bin 0 and on every GJ_POOL_BINS after it, up to `bins`
};

struct gj_grid gj_grid_for(double rate);

// The nearest bin in use.
GJ_REALTIME size_t gj_grid_bin(const struct gj_grid *grid, double hz);

GJ_REALTIME size_t gj_grid_frames(const struct gj_grid *grid, double seconds);
