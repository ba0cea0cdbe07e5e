// What the analysis needs of three or more microphones: their spectra, which are sound, and where
// sounds come from.
#pragma once

#include "dsp/analysis/array/health.h"
#include "dsp/analysis/gcc_phat.h"
#include "dsp/analysis/rtf.h"
#include "dsp/analysis/signals.h"

struct gj_array_analysis {
    int count;
    size_t bins;
    struct gj_spectrum spectra[GJ_MOST_MICROPHONES];
    struct gj_spectrum phases[GJ_MOST_MICROPHONES]; // the same, as numbers of size 1
    struct gj_health health;
    struct gj_gcc gcc;
};

// `pair` is the GCC-PHAT of the sum and the view, whose weights this one shares.
void gj_array_analysis_init(struct gj_array_analysis *array, struct gj_arena *arena,
                            const struct gj_grid *grid, const struct gj_geometry *geometry,
                            const struct gj_gcc *pair);

// Once a hop, for the frame that the canceller's output has just ended. Returns whether a
// microphone has been left out, taken back or turned over.
GJ_REALTIME bool gj_array_analysis_take(struct gj_array_analysis *array,
                                        const struct gj_transform *transform, const float *window,
                                        const struct gj_signals *signals);
