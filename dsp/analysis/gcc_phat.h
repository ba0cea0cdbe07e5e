// Finds the delay between the microphones by GCC-PHAT (Knapp and Carter, 1976): by phase alone, so
// that a difference in gain cannot fool it. All delays are as they were before steering.
#pragma once

#include "dsp/base/compass.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/features.h"
#include "dsp/kernels/spatial.h"

// Delays are tried in steps of about 31 µs, this many either way.
enum { GJ_GCC_REACH = 64, GJ_GCC_STEPS = 2 * GJ_GCC_REACH + 1 };

// Two delays closer than this are one place.
#define GJ_SAME_PLACE_S 50e-6

struct gj_gcc {
    const struct gj_spatial_kernels *kernels;
    const struct gj_feature_kernels *features;
    struct gj_transform transform;
    struct gj_phase_bins frame;
    size_t bins;
    double bin_hz, top_hz;
    float step_s;
    struct gj_compass compass; // of an array
    double steer_s;
    float *scratch;
    float power; // recent, in the band that counts
};

struct gj_peak {
    float lead_s; // of in_2 over in_1
    float height; // 1 if all the sound has that delay
};

// The recent frames of one kind of sound.
struct gj_correlogram {
    struct gj_spectrum match;
    float weight;
    float fit[GJ_GCC_STEPS];
    struct gj_peak peak;
};

void gj_gcc_init(struct gj_gcc *gcc, struct gj_arena *arena, const struct gj_grid *grid);

// Takes a frame that was steered by `steer_s`.
GJ_REALTIME void gj_gcc_take(struct gj_gcc *gcc, struct gj_spectrum sum,
                             struct gj_spectrum difference, double steer_s);

// Adds each bin's `share` of that frame, or all of it if NULL, to `keep` of what was there.
GJ_REALTIME void gj_gcc_add(const struct gj_gcc *gcc, struct gj_correlogram *correlogram,
                            const float *share, float keep);

// Works out the fit and its peak.
GJ_REALTIME void gj_gcc_solve(const struct gj_gcc *gcc, struct gj_correlogram *correlogram);

// The top of a parabola through the highest step and its neighbours.
GJ_REALTIME struct gj_peak gj_gcc_peak(const struct gj_gcc *gcc, const float curve[GJ_GCC_STEPS]);

// The index in `fit` nearest to a delay.
GJ_REALTIME int gj_gcc_step(const struct gj_gcc *gcc, double lead_s);
