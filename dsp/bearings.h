// Where sounds come from, for the user: the noise all the time, and the talker on request.
#pragma once

#include "dsp/analysis.h"
#include "dsp/report.h"

struct gj_bearings {
    float noise_votes[GJ_DIRECTION_STEPS];
    float aim_votes[GJ_DIRECTION_STEPS];
    float floor; // the level of the background
    int aim_hops_left, aim_frames_heard;
    struct gj_aim aim;
};

GJ_REALTIME void gj_bearings_start_aim(struct gj_bearings *bearings, const struct gj_grid *grid);

// After each run of the analysis.
GJ_REALTIME void gj_bearings_listen(struct gj_bearings *bearings,
                                    const struct gj_analysis *analysis);

GJ_REALTIME void gj_bearings_report(const struct gj_bearings *bearings,
                                    const struct gj_analysis *analysis, struct gj_report *report);
