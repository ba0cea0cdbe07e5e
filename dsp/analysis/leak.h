// Learns the leak: the talker's share in the difference signal, as a multiple of the sum.
//
// This is the canceller's mirror image. The canceller takes out of the voice what the reference
// predicts; the leak takes out of the reference what the voice predicts, so noise that has been
// cancelled cannot bias it. Three Kalman filters share each frame: a quick one for the gain between
// the microphones, a quick one for the talker's delay, and a slow one in each band for the rest.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/analysis/talker.h"

struct gj_leak {
    const struct gj_bin_kernels *bin_kernels;
    const struct gj_protect_kernels *kernels;
    struct gj_grid grid;
    struct gj_leak_bins frame;
    float re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
    float variance[GJ_MOST_POOLS], gain_variance, delay_variance;
    struct gj_spectrum by_bin;
};

// To be followed by gj_leak_load.
void gj_leak_init(struct gj_leak *leak, struct gj_arena *arena, const struct gj_grid *grid);

void gj_leak_load(struct gj_leak *leak, const struct gj_calibration *calibration);

// Forgets the talker's position, and the microphones' gains too unless they are to be kept.
GJ_REALTIME void gj_leak_reset(struct gj_leak *leak, bool keep_gains);

GJ_REALTIME void gj_leak_learn(struct gj_leak *leak, const struct gj_presence *presence,
                               struct gj_spectrum reference, const float *reference_power,
                               struct gj_spectrum voice);

GJ_REALTIME float complex gj_leak_at(const struct gj_leak *leak, double hz);

// in_2's gain over in_1's, across the speech band.
GJ_REALTIME float gj_leak_gain_ratio(const struct gj_leak *leak);

GJ_REALTIME void gj_leak_save(const struct gj_leak *leak, struct gj_calibration *calibration);
