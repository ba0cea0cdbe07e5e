// Compares the canceller's output with the sum, bin by bin, to see two things that level alone
// cannot show: that the talker is being cancelled, and that the noise has left the weights behind.
#pragma once

#include "dsp/analysis/talker.h"

struct gj_verdict {
    float kept;         // of the talker: 1/2 if untouched, and 0 if cancelled
    float noise_lead_s; // where the noise was when it was last cancelled
    bool noise_known;
    int quiet_frames; // since noise last led, up to two seconds
    int stray_frames;

    bool talker_eaten;
    bool noise_jumped; // or started; true for one hop
};

GJ_REALTIME void gj_verdict_reset(struct gj_verdict *verdict);

// With the frame's smoothed powers.
GJ_REALTIME void gj_verdict_judge(struct gj_verdict *verdict, const struct gj_direction *direction,
                                  const struct gj_talker *talker, const float *sum,
                                  const float *voice);
