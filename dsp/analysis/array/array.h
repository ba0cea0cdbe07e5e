// What the analysis knows of three or more microphones: which are sound, where sounds come from,
// and how each hears the talker.
#pragma once

#include "dsp/analysis/array/health.h"
#include "dsp/analysis/array/rtf.h"
#include "dsp/analysis/gcc_phat.h"
#include "dsp/analysis/signals.h"

struct gj_array_analysis {
    int count;
    struct gj_spectrum spectra[GJ_MOST_MICROPHONES];
    struct gj_spectrum phases[GJ_MOST_MICROPHONES]; // the same, as numbers of size 1
    struct gj_health health;
    struct gj_gcc gcc;
    struct gj_correlogram all; // for `wanted=any`
    struct gj_rtf rtf;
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

// From that frame.
GJ_REALTIME void gj_array_analysis_learn(struct gj_array_analysis *array,
                                         const struct gj_signals *signals,
                                         const struct gj_leak_frame *frame);
