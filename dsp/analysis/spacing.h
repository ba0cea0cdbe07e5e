// Estimates the distance between the microphones.
//
// In frames where no direction stands out, the sound is close to diffuse, and the two microphones
// agree only up to a frequency that falls as they move apart. The longest delay seen is a lower
// bound besides.
#pragma once

#include "dsp/analysis/gcc_phat.h"

struct gj_spacing {
    struct gj_grid grid;
    size_t bins;
    float *agreement; // the mean cosine of the phase, by bin
    float evidence;   // diffuse frames behind it
    float prior_m, seen_m;
    float floor; // of the power
    int settled_frames;

    float metres;
    float prior_share; // 1 until there is evidence, then falling to 0
};

// `prior_m` is an earlier estimate, or 0.
void gj_spacing_init(struct gj_spacing *spacing, struct gj_arena *arena, const struct gj_grid *grid,
                     float prior_m);

GJ_REALTIME void gj_spacing_reset(struct gj_spacing *spacing, float prior_m);

// What to save for the next run: 0 while it is only the usual guess.
GJ_REALTIME float gj_spacing_learned_m(const struct gj_spacing *spacing);

// `peak` is that of all the sound.
GJ_REALTIME void gj_spacing_learn(struct gj_spacing *spacing, const struct gj_gcc *gcc,
                                  struct gj_peak peak);
