// Estimates the gain in talker-to-noise ratio, from the analysis's view of how much of each band is
// the talker.
#pragma once

#include "dsp/analysis/analysis.h"
#include "dsp/analysis/reports/report.h"

// Starts zeroed. Sums of powers over the last seconds.
struct gj_gain_meter {
    float talker_in[GJ_MASK_BANDS], talker_out[GJ_MASK_BANDS]; // of the post-filter
    // In the talker's pauses: their weight, and the power before and after the canceller.
    float pauses[GJ_MASK_BANDS], pause_sum[GJ_MASK_BANDS], pause_output[GJ_MASK_BANDS];
    float noise_in[GJ_MASK_BANDS], noise_out[GJ_MASK_BANDS]; // of the post-filter
    float echo[GJ_MASK_BANDS];                               // that was removed
    float talking;                                           // share of the time
};

// After each run of the analysis.
GJ_REALTIME void gj_gain_meter_listen(struct gj_gain_meter *meter,
                                      const struct gj_analysis *analysis);

GJ_REALTIME void gj_gain_meter_report(const struct gj_gain_meter *meter, double rate,
                                      struct gj_report *report);
