// Turns gains in bands into the filter that applies them with the least delay.
#pragma once

#include "dsp/base/grid.h"
#include "dsp/base/transform.h"

struct gj_minimum_phase {
    struct gj_transform transform;
    size_t bins, n_taps;
    struct gj_place {
        int band;    // the one below
        float share; // of the one above
    } * places;      // by bin
    struct gj_spectrum spectrum;
    float *lifter;
};

// At least two bands, in rising order.
void gj_minimum_phase_init(struct gj_minimum_phase *design, struct gj_arena *arena,
                           const struct gj_grid *grid, const float *centres_hz, int n_bands);

// Returns design->n_taps taps, which last until the next call.
GJ_REALTIME const float *gj_minimum_phase_taps(struct gj_minimum_phase *design,
                                               const float *log_gains);
