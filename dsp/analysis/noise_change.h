// Notices that a noise has started, or has moved and left the canceller's weights behind.
#pragma once

#include <stdbool.h>

#include "dsp/base/realtime.h"

// Starts zeroed.
struct gj_noise_change {
    float lead_s; // where the noise was when it was last cancelled
    bool known;
    int quiet_hops; // since noise last led, up to two seconds
    int stray_hops;
};

// Once a hop. If noise leads the frame, `lead_s` is its delay and `share` is the output over the
// output plus the sum, in the bins that show it. Returns true for one hop after a change.
GJ_REALTIME bool gj_noise_changed(struct gj_noise_change *change, bool noise_leads, float lead_s,
                                  float share);
