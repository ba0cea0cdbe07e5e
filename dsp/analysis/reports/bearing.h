// The direction of the noise: where most of the recent frames that it led have pointed.
#pragma once

#include "dsp/analysis/analysis.h"
#include "dsp/analysis/reports/report.h"

struct gj_bearing {
    float votes[GJ_GCC_STEPS];
    struct gj_correlogram rest; // for an array: all but the talker
};

void gj_bearing_init(struct gj_bearing *bearing, struct gj_arena *arena,
                     const struct gj_analysis *analysis);

// After each run of the analysis.
GJ_REALTIME void gj_bearing_listen(struct gj_bearing *bearing, const struct gj_analysis *analysis);

GJ_REALTIME void gj_bearing_report(struct gj_bearing *bearing, const struct gj_analysis *analysis,
                                   struct gj_report *report);
