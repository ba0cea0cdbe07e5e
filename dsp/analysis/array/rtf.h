// Learns the talker's relative transfer function: how each microphone hears them, once lined up.
//
// It is the covariance of each microphone with the canceller's output, over the bins that are the
// talker's, so noise that has been cancelled cannot bias it. That one estimate stands for the
// microphones' gains and for what steering leaves of the talker's delays, and gives their share in
// each difference.
#pragma once

#include "dsp/analysis/leak.h"
#include "dsp/base/mixing.h"
#include "dsp/kernels/features.h"

struct gj_rtf {
    const struct gj_bin_kernels *bin_kernels;
    const struct gj_spatial_kernels *kernels;
    const struct gj_feature_kernels *features;
    struct gj_grid grid;
    int count;
    size_t bins; // that it learns from; above them the gains alone are known
    struct gj_leak_bins frame;
    struct gj_spectrum aligned, turns[GJ_MOST_MICROPHONES];
    double delays[GJ_MOST_MICROPHONES]; // frames, that the turns stand for

    // Weighted sums, by pool: of the voice's power, and of each microphone times the voice.
    float information[GJ_MOST_POOLS];
    struct gj_pools {
        float re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
    } cross[GJ_MOST_MICROPHONES];
    float gains[GJ_MOST_MICROPHONES]; // across the speech band

    struct gj_pools leaks[GJ_MOST_MICROPHONES - 1]; // the result
};

void gj_rtf_init(struct gj_rtf *rtf, struct gj_arena *arena, const struct gj_grid *grid, int count);

// Keeps only this share of what it has heard. At 0 the gains go too.
GJ_REALTIME void gj_rtf_forget(struct gj_rtf *rtf, float kept);

// Steering gives each microphone that many frames of delay more than its spectrum has.
GJ_REALTIME void gj_rtf_learn(struct gj_rtf *rtf, const struct gj_spectrum *spectra,
                              const double *delays, const struct gj_leak_frame *frame);

// Works out the leaks.
GJ_REALTIME void gj_rtf_solve(struct gj_rtf *rtf, const struct gj_mixing *mixing,
                              const float *signs);
