// Estimates the gain in talker-to-noise ratio, from what was kept of each bin.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/base/grid.h"

enum { GJ_METER_BINS = 256 };

struct gj_gain_frame {
    float heard[GJ_METER_BINS];  // power, before the echo and the noise were cancelled
    float output[GJ_METER_BINS]; // and after
    float share[GJ_METER_BINS];  // the talker's in that, from 0 to 1
    float gain[GJ_METER_BINS];   // that the post-filter gave it
    float added[GJ_METER_BINS];  // the power of other signals that it mixed in
    float talker;                // how surely they speak
};

// Starts zeroed. Sums of powers over the last seconds.
struct gj_gain_meter {
    float talker_in[GJ_METER_BINS], talker_out[GJ_METER_BINS]; // of the post-filter
    float noise_in[GJ_METER_BINS], noise_out[GJ_METER_BINS];
    // Where the talker is absent: the weight of that, and the power before and after cancelling.
    float pauses[GJ_METER_BINS], pause_heard[GJ_METER_BINS], pause_output[GJ_METER_BINS];
    float pause_root[GJ_METER_BINS]; // the fourth root of the latter
    float talking;                   // share of the time
};

// Once a hop.
GJ_REALTIME void gj_gain_meter_listen(struct gj_gain_meter *meter,
                                      const struct gj_gain_frame *frame);

GJ_REALTIME void gj_gain_meter_report(const struct gj_gain_meter *meter, const struct gj_grid *grid,
                                      struct gj_report *report);
