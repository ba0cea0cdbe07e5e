// Estimates the distance between a pair of microphones.
//
// What rings on after a sound is close to diffuse, and in it the two microphones agree only up to a
// frequency that falls as they move apart. So a bin counts while it dies away, and only well above
// its floor: the microphones' own hiss agrees at no frequency, and would pass for a wide spacing.
// What is left of the talker's direct sound is taken out. The longest
// delay seen is a lower bound besides.
#pragma once

#include "dsp/analysis/gcc_phat.h"

struct gj_spacing {
    struct gj_grid grid;
    size_t bins;
    float *power, *recent, *floor;
    float *cosines, *counts;        // sums over the bins that counted
    float treble_fit, treble_count; // the same against the steering, in the last moments
    float prior_m, seen_m;
    float other; // the recent peak of that evidence
    int settled_hops;

    float metres;
    bool learned; // it is more than the usual guess
};

// `prior_m` is an earlier estimate, or 0.
void gj_spacing_init(struct gj_spacing *spacing, struct gj_arena *arena, const struct gj_grid *grid,
                     float prior_m);

GJ_REALTIME void gj_spacing_reset(struct gj_spacing *spacing, float prior_m);

// What to save for the next run: 0 while it is only the usual guess.
GJ_REALTIME float gj_spacing_learned_m(const struct gj_spacing *spacing);

// `peak` is that of all the sound, and `other` is as in the evidence.
GJ_REALTIME void gj_spacing_learn(struct gj_spacing *spacing, const struct gj_gcc *gcc,
                                  struct gj_peak peak, float other);
