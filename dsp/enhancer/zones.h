// How the enhancer's bins are cut into bands.
#pragma once

#include "dsp/enhancer/network.h"

enum { BANDS = GJ_PLANAR_COLUMNS, BINS = GJ_ENHANCER_BINS, MOST_ROWS = GJ_MOST_PLANAR_INPUTS };

static const struct zone {
    size_t first_band, bands, first_bin, bins; // the last in each band
} zones[GJ_ENHANCER_ZONES] = {{0, 16, 0, 4}, {16, 8, 64, 8}, {24, 8, 128, 16}};
