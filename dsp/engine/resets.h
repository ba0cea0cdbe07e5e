// The one place where a running canceller's weights are wiped. It honours `freeze`, and counts by
// cause.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/filters/canceller.h"

struct gj_resets {
    bool frozen;
    bool pending; // the canceller is to be faded out, and then reset
    uint32_t counts[GJ_RESET_CAUSES];
};

// Frozen weights are wiped only when the user asks, or when they no longer give numbers. A
// canceller that has diverged or lost the noise is of no use, and is reset at once.
GJ_REALTIME void gj_resets_request(struct gj_resets *resets, enum gj_reset_cause cause,
                                   struct gj_canceller *canceller);

// Once the canceller is no longer heard.
GJ_REALTIME void gj_resets_carry_out(struct gj_resets *resets, struct gj_canceller *canceller);
