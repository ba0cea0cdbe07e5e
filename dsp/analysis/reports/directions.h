// The directions that users ask for: that of the noise, and that of a voice to aim at.
#pragma once

#include "dsp/analysis/analysis.h"
#include "dsp/analysis/reports/report.h"

struct gj_directions {
    struct gj_correlogram noise, voices;
    int hops_left, hops; // of aiming
    struct gj_aim aim;
};

void gj_directions_init(struct gj_directions *directions, struct gj_arena *arena,
                        const struct gj_analysis *analysis);

// Listens for three seconds. Of two voices the louder wins.
GJ_REALTIME void gj_directions_aim(struct gj_directions *directions,
                                   const struct gj_analysis *analysis);

// After each run of the analysis.
GJ_REALTIME void gj_directions_listen(struct gj_directions *directions,
                                      const struct gj_analysis *analysis);

GJ_REALTIME void gj_directions_report(struct gj_directions *directions,
                                      const struct gj_analysis *analysis, struct gj_report *report);
