// Finds the direction of a voice. It keeps the part of the cross-spectrum that rises and falls with
// the level, so a steady noise drops out however loud it is. Of two voices the louder wins.
#pragma once

#include "dsp/analysis/analysis.h"
#include "dsp/analysis/reports/report.h"

struct gj_aimer {
    int hops_left, hops;
    // Sums over the frames so far.
    float level, level_squared;
    float *power;
    struct gj_spectrum cross, weighted; // the second is times the level
    struct gj_correlogram voices;       // an array goes by the bins that are a voice
    struct gj_aim aim;
};

void gj_aimer_init(struct gj_aimer *aimer, struct gj_arena *arena,
                   const struct gj_analysis *analysis);

GJ_REALTIME void gj_aimer_start(struct gj_aimer *aimer, const struct gj_analysis *analysis);

// After each run of the analysis.
GJ_REALTIME void gj_aimer_listen(struct gj_aimer *aimer, const struct gj_analysis *analysis);
