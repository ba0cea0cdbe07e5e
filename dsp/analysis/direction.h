// Finds the delay between the microphones that fits a frame best. It goes by phase alone, so a
// difference in gain cannot fool it.
#pragma once

#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/protect.h"

// Delays are tried in steps of about 31 µs, this many either way.
enum { GJ_DIRECTION_REACH = 64, GJ_DIRECTION_STEPS = 2 * GJ_DIRECTION_REACH + 1 };

struct gj_direction {
    const struct gj_protect_kernels *kernels;
    struct gj_transform transform;
    struct gj_phase_bins phase;
    size_t bins;
    double top_hz;
    float step_s;
    float frame_weight, weight;

    float power;                   // recent, in the band that counts
    float fit[GJ_DIRECTION_STEPS]; // 1 if all the sound has that delay
    float lead_s;                  // of in_2 over in_1, at the best fit
    float best;
};

void gj_direction_init(struct gj_direction *direction, struct gj_arena *arena,
                       const struct gj_grid *grid);

GJ_REALTIME void gj_direction_find(struct gj_direction *direction, struct gj_spectrum sum,
                                   struct gj_spectrum difference);

struct gj_fit {
    float lead_s, height;
};

// How well each delay fits a spectrum of weighted phases, whose weights add up to `weight`.
GJ_REALTIME void gj_direction_fit(const struct gj_direction *direction, struct gj_spectrum match,
                                  float weight, float fit[GJ_DIRECTION_STEPS]);

// The top of a parabola through the highest step and its neighbours.
GJ_REALTIME struct gj_fit gj_direction_peak(const struct gj_direction *direction,
                                            const float curve[GJ_DIRECTION_STEPS]);

// The index in `fit` nearest to a delay.
GJ_REALTIME int gj_direction_step(const struct gj_direction *direction, float lead_s);
