// Learns the leak: the talker's share in the difference signal, as a multiple of the sum.
//
// This is the canceller's mirror image. The canceller takes out of the voice what the reference
// predicts; the leak takes out of the reference what the voice predicts, so noise that has been
// cancelled cannot bias it. Three Kalman filters share each frame: a quick one for the gain between
// the microphones, a quick one for the talker's delay, and a slow one in each band for the rest.
#pragma once

#include "dsp/analysis/calibration.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/spatial.h"

enum { GJ_LEAK_PLACES = 4 };

struct gj_leak {
    const struct gj_bin_kernels *bin_kernels;
    const struct gj_spatial_kernels *kernels;
    struct gj_grid grid;
    struct gj_leak_bins frame;
    float re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
    float variance[GJ_MOST_POOLS], gain_variance, delay_variance;
    float delay_s; // the part of the talker's lead that it has taken up
    struct gj_spectrum by_bin;

    // Where the talker has been before, latest first.
    struct gj_leak_place {
        float lead_s;
        float re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
    } places[GJ_LEAK_PLACES];
    int n_places;
};

// To be followed by gj_leak_load.
void gj_leak_init(struct gj_leak *leak, struct gj_arena *arena, const struct gj_grid *grid);

void gj_leak_load(struct gj_leak *leak, const struct gj_calibration *calibration);

// Forgets the talker's position, and the microphones' gains too unless they are to be kept.
GJ_REALTIME void gj_leak_reset(struct gj_leak *leak, bool keep_gains);

// The steering has moved. What is known of the microphones stays.
GJ_REALTIME void gj_leak_follow_steering(struct gj_leak *leak, double from_s, double to_s);

struct gj_leak_frame {
    struct gj_spectrum reference, voice;
    const float *reference_power;
    const float *share; // by bin: how far it counts
    float heard;        // 0 to 1: the talker stands out
    float alone;        // and there is little else
};

GJ_REALTIME void gj_leak_learn(struct gj_leak *leak, const struct gj_leak_frame *frame);

GJ_REALTIME float complex gj_leak_at(const struct gj_leak *leak, double hz);

// in_2's gain over in_1's, across the speech band.
GJ_REALTIME float gj_leak_gain_ratio(const struct gj_leak *leak);

GJ_REALTIME void gj_leak_save(const struct gj_leak *leak, struct gj_calibration *calibration);
