// Turns gains into the filter that applies them with the least delay, by folding the real cepstrum
// (Oppenheim and Schafer, Discrete-Time Signal Processing).
#pragma once

#include "dsp/base/filterbank.h"
#include "dsp/base/transform.h"

struct gj_minimum_phase {
    struct gj_transform transform;
    struct gj_filterbank bank;
    size_t bins, n_taps;
    struct gj_spectrum spectrum;
    float *lifter, *taper;
};

void gj_minimum_phase_init(struct gj_minimum_phase *design, struct gj_arena *arena, double rate,
                           size_t n_taps);

// From a gain for each of design->bins, or for each band of filterbank.h. Both return
// design->n_taps taps, which last until the next call.
GJ_REALTIME const float *gj_minimum_phase_of_bins(struct gj_minimum_phase *design,
                                                  const float *gains);
GJ_REALTIME const float *gj_minimum_phase_of_bands(struct gj_minimum_phase *design,
                                                   const float *gains);
