// One reading of the meters, as clients get it. Levels are in dB relative to full scale; values
// that are not finite are sent as the nearest limit.
#pragma once

#include <stdbool.h>

enum { GJ_METER_BANDS = 18, GJ_METER_BEAM_POINTS = 37 };

struct gj_meter_reading {
    float mse_db;                       // the power that the canceller leaves
    float mse_ratio;                    // the same, as a share of the sum signal's power
    float band_gain_db[GJ_METER_BANDS]; // third octaves from 160 Hz to 8 kHz; more is better
    float weighted_gain_db;             // weighted for intelligibility
    bool gain_exact;                    // the gains are measured, not estimated
    float input_db[2], input_peak_db[2];
    bool input_clip[2];
    float output_db, output_peak_db;
    bool output_clip;
    float talker; // 0 to 1
    bool noise_found;
    float noise_deg;
    float load;                          // the share of each period that the callback takes
    float beam_db[GJ_METER_BEAM_POINTS]; // from -90 to 90 degrees, in steps of 5
};
