// Keeps the engine's report up to date. Nothing here changes the sound.
#pragma once

#include "dsp/bearings.h"
#include "dsp/chain.h"
#include "dsp/measure/bands.h"

struct gj_reporter {
    struct gj_report report;
    struct gj_bearings bearings;
    float noise_in[GJ_BANDS], noise_out[GJ_BANDS]; // powers while the talker is silent
    int next_point;                                // of the beam
};

void gj_reporter_init(struct gj_reporter *reporter);

// After each run of the analysis.
GJ_REALTIME void gj_reporter_listen(struct gj_reporter *reporter, const struct gj_chain *chain);

// The directions, the gain and the beam are brought up to date only if `watched`.
GJ_REALTIME const struct gj_report *gj_reporter_write(struct gj_reporter *reporter,
                                                      const struct gj_chain *chain, uint64_t frames,
                                                      bool watched);
