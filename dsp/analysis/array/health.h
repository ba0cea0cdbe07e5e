// Judges each microphone of an array against the others. Long waves reach them all alike, from any
// side, so one that is sound agrees in the bass with some other.
#pragma once

#include "dsp/analysis/pair_report.h"
#include "dsp/base/geometry.h"
#include "dsp/base/grid.h"
#include "dsp/kernels/array.h"

enum { GJ_HEALTH_BINS = 128 };

struct gj_health {
    const struct gj_array_kernels *array;
    int count;
    size_t bass_bins[GJ_MOST_MICROPHONES][GJ_MOST_MICROPHONES];
    // Mean cosines of the phase between two, in which loud frames count for more.
    float bass[GJ_MOST_MICROPHONES][GJ_MOST_MICROPHONES];
    float treble[GJ_MOST_MICROPHONES][GJ_MOST_MICROPHONES];
    float weight;
    int hops, silent_hops[GJ_MOST_MICROPHONES];

    // The results. Signs are as for gj_mixing_mend.
    struct gj_input_report inputs[GJ_MOST_MICROPHONES];
    float signs[GJ_MOST_MICROPHONES];
};

void gj_health_init(struct gj_health *health, const struct gj_grid *grid,
                    const struct gj_geometry *geometry);

// Once a hop, with each microphone's spectrum and the same as numbers of size 1. Returns whether
// the signs have changed.
GJ_REALTIME bool gj_health_judge(struct gj_health *health, const struct gj_spectrum *spectra,
                                 const struct gj_spectrum *phases);
