// Judges the two inputs as they came, by one test: two microphones in a room hear each new sound
// together, with a delay that their spacing explains.
//
// It goes by the bins whose power has just risen, so hum and hiss have no say however loud they
// are. If only one input rises, the other is not listening. If both do, the peak of their GCC-PHAT
// gives the delay between them, and its sign their polarity.
#pragma once

#include "dsp/analysis/pair_report.h"
#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/base/transform.h"
#include "dsp/kernels/spatial.h"

enum { GJ_PAIR_BINS = 128, GJ_PAIR_HOPS = 5 };

struct gj_pair {
    const struct gj_spatial_kernels *kernels;
    struct gj_grid grid;
    struct gj_transform frame, lags;
    float *window;
    struct gj_spectrum spectra[2];
    struct gj_pair_bins bins;
    int hops;

    // Phases between the inputs: of rising bins, and of all bins.
    struct gj_phase_mean {
        struct gj_spectrum match;
        float weight;
    } rising, steady;
    float deaf[2];                    // the share of the other's rises that this input missed
    float rises[2][GJ_PAIR_HOPS];     // bins in each recent hop, newest first
    float following[2][GJ_PAIR_HOPS]; // how much the other rose that many hops after this one
    float lively[2];                  // rises of the last second or two
    float own[2];                     // the share of its rises in which it was much the louder
    float held[2];                    // the power of the last moments
    float mean_power[2];
    float likeness, loudness; // sums over the last second
    int silent_hops;
    int upright; // judgements for the present polarity, less those against

    struct gj_pair_report report;
    bool reversed, identical;
    bool rumbling;  // wind or a knock is on one of them
    float power[2]; // of the last frame, in the band that counts
};

void gj_pair_init(struct gj_pair *pair, struct gj_arena *arena, const struct gj_grid *grid,
                  bool reversed);

// Once a hop. `spacing_m` is 0 if unknown.
GJ_REALTIME void gj_pair_judge(struct gj_pair *pair, const struct gj_history inputs[2],
                               double spacing_m);
