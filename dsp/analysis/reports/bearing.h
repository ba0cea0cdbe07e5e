// The direction of the noise: where most of the recent frames that it led have pointed.
#pragma once

#include "dsp/analysis/analysis.h"
#include "dsp/analysis/reports/report.h"

struct gj_bearing {
    float votes[GJ_GCC_STEPS];
};

// After each run of the analysis.
GJ_REALTIME void gj_bearing_listen(struct gj_bearing *bearing, const struct gj_analysis *analysis);

GJ_REALTIME void gj_bearing_report(const struct gj_bearing *bearing,
                                   const struct gj_analysis *analysis, struct gj_report *report);
