// Finds the delay between the microphones by GCC-PHAT (Knapp and Carter, 1976): by phase alone, so
// that a difference in gain cannot fool it. All delays are as they were before steering. For
// an array they are the places of compass.h.
#pragma once

#include "dsp/analysis/array/baselines.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/features.h"
#include "dsp/kernels/spatial.h"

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
    struct gj_compass compass;            // of an array
    const struct gj_baselines *baselines; // NULL for a pair. Each has `bins` of a phase or a match
    float live[GJ_MOST_BASELINES];        // 1 if both its microphones are in use, else 0
    double steer_s;
    float *scratch;
    float power; // recent, in the band that counts
};

struct gj_peak {
    float lead_s; // of in_2 over in_1
    float height; // 1 if all the sound has that delay
    float elevation_deg;
};

// The recent frames of one kind of sound.
struct gj_correlogram {
    struct gj_spectrum match;
    float weight;
    float fit[GJ_GCC_STEPS];
    struct gj_peak peak;
};

void gj_gcc_init(struct gj_gcc *gcc, struct gj_arena *arena, const struct gj_grid *grid);

// It shares the weights of `pair`, which must take each frame too.
void gj_gcc_init_array(struct gj_gcc *gcc, struct gj_arena *arena, const struct gj_gcc *pair,
                       const struct gj_geometry *geometry);

// Room for a correlogram's match.
struct gj_spectrum gj_gcc_take_match(const struct gj_gcc *gcc, struct gj_arena *arena);

// Takes each microphone's phases, and its sign as for gj_mixing_mend.
GJ_REALTIME void gj_gcc_take_array(struct gj_gcc *gcc, const struct gj_spectrum *phases,
                                   const float *signs);

// Takes a frame that was steered by `steer_s`.
GJ_REALTIME void gj_gcc_take(struct gj_gcc *gcc, struct gj_spectrum sum,
                             struct gj_spectrum difference, double steer_s);

// Adds each bin's `share` of that frame, or all of it if NULL, to `keep` of what was there.
GJ_REALTIME void gj_gcc_add(const struct gj_gcc *gcc, struct gj_correlogram *correlogram,
                            const float *share, float keep);

// Works out the fit and its peak.
GJ_REALTIME void gj_gcc_solve(const struct gj_gcc *gcc, struct gj_correlogram *correlogram);

// The index in `fit` nearest to a delay.
GJ_REALTIME int gj_gcc_step(const struct gj_gcc *gcc, double lead_s);
