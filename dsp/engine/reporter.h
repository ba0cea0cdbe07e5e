// Keeps the engine's report up to date. Nothing here changes the sound.
#pragma once

#include "dsp/analysis/reports/directions.h"
#include "dsp/analysis/reports/gain_meter.h"
#include "dsp/engine/chain.h"

struct gj_reporter {
    struct gj_report report;
    struct gj_directions directions;
    struct gj_gain_meter gain_meter;
    float talking_s; // left until a pause ends the sentence
    int next_point;  // of the beam
};

void gj_reporter_init(struct gj_reporter *reporter, struct gj_arena *arena,
                      const struct gj_chain *chain);

// After each run of the analysis.
GJ_REALTIME void gj_reporter_listen(struct gj_reporter *reporter, const struct gj_chain *chain);

// The directions, the gain and the beam are brought up to date only if `watched`.
GJ_REALTIME const struct gj_report *gj_reporter_write(struct gj_reporter *reporter,
                                                      const struct gj_chain *chain, uint64_t frames,
                                                      bool watched);
