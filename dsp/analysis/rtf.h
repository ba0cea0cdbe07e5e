// Learns the talker's relative transfer function: how each microphone hears them, once it is lined
// up and upright.
//
// It is the covariance of each microphone with the canceller's output, over the bins that are the
// talker's, so noise that has been cancelled cannot bias it. That one estimate stands for the
// microphones' gains and for what steering leaves of the talker's delays. It gives the blocking
// matrix: the talker's share in each difference, as a multiple of the sum, which is their *leak*.
#pragma once

#include "dsp/analysis/calibration.h"
#include "dsp/base/grid.h"
#include "dsp/base/mixing.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/features.h"
#include "dsp/kernels/signal.h"
#include "dsp/kernels/spatial.h"

enum { GJ_RTF_BINS = 256 }; // to about 8 kHz, above which the gains alone are known

struct gj_pools {
    float re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
};

struct gj_rtf {
    const struct gj_bin_kernels *bin_kernels;
    const struct gj_spatial_kernels *kernels;
    const struct gj_feature_kernels *features;
    const struct gj_signal_kernels *signal;
    struct gj_grid grid;
    int count;
    size_t bins; // that it learns from
    struct gj_leak_bins frame;
    struct gj_spectrum aligned, turns[GJ_MOST_MICROPHONES];
    double delays[GJ_MOST_MICROPHONES]; // frames, that the turns stand for

    // Across the speech band. A knob can be turned at any time, so these have a short memory.
    float gains[GJ_MOST_MICROPHONES], gain_information;
    // Weighted sums, by pool: of the voice's power, and of each microphone times the voice, less
    // what its gain explains.
    float information[GJ_MOST_POOLS], news[GJ_MOST_POOLS]; // the second is the last frame's
    struct gj_pools detail[GJ_MOST_MICROPHONES];
};

void gj_rtf_init(struct gj_rtf *rtf, struct gj_arena *arena, const struct gj_grid *grid, int count);

// A pair's, as the leak in its one difference.
void gj_rtf_load(struct gj_rtf *rtf, const struct gj_calibration *calibration);
GJ_REALTIME void gj_rtf_save(const struct gj_rtf *rtf, struct gj_calibration *calibration);

// Keeps only this share of what it has heard. At 0 the gains go too.
GJ_REALTIME void gj_rtf_forget(struct gj_rtf *rtf, float kept);

struct gj_rtf_frame {
    struct gj_spectrum voice;
    const float *reference_power;
    const float *share; // by bin: how far it counts
    float heard;        // 0 to 1: the talker stands out
};

// Steering gives each microphone that many frames of delay more than its spectrum has. `signs` are
// as for gj_mixing_mend.
GJ_REALTIME void gj_rtf_learn(struct gj_rtf *rtf, const struct gj_spectrum *spectra,
                              const double *delays, const float *signs,
                              const struct gj_rtf_frame *frame);

// The same for a pair, whose microphones are the sum plus and minus the difference.
GJ_REALTIME void gj_rtf_learn_pair(struct gj_rtf *rtf, struct gj_spectrum sum,
                                   struct gj_spectrum difference, const struct gj_rtf_frame *frame);

// Works out the leak in each difference.
GJ_REALTIME void gj_rtf_solve(const struct gj_rtf *rtf, const struct gj_mixing *mixing,
                              const float *signs, struct gj_pools *leaks);
