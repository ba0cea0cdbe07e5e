// One reading of the meters, as clients get it. Levels are in dB relative to full scale; values
// that are not finite are sent as the nearest limit.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/interface/meter_figures.h"

#include <jansson.h>
#include <stdbool.h>

enum { GJ_METER_BANDS = 18, GJ_METER_BEAM_POINTS = 37 };

struct gj_meter_reading {
    float mse_db;                       // the power that the canceller leaves
    float mse_ratio;                    // the same, as a share of the sum signal's power
    float band_gain_db[GJ_METER_BANDS]; // third octaves from 160 Hz to 8 kHz; more is better
    float weighted_gain_db;             // weighted for intelligibility
    bool gain_known;                    // or else the two above go out as null
    bool gain_exact;                    // the gains are measured, not estimated
    float input_db[2], input_peak_db[2];
    bool input_clip[2];
    float output_db, output_peak_db;
    bool output_clip;
    float talker; // 0 to 1
    bool talking; // from a sentence's start to its end
    bool talker_found;
    float talker_deg;
    bool echo_known;
    float echo_removed_db;
    bool noise_found;
    float noise_deg;
    float leveller_db;
    float load;                          // the share of each period that the callback takes
    float beam_db[GJ_METER_BEAM_POINTS]; // from -90 to 90 degrees, in steps of 5
};

struct gj_meter_reading gj_meter_reading_make(const struct gj_meter_figures *figures,
                                              const struct gj_report *report, double load);

// One member of a reading, for the protocols.
struct gj_meter {
    const char *name;
    const char *osc_name; // where that differs, or NULL
    const char *help;
    size_t offset;
    int count;
    bool is_flag;
    int decimals;
    // If it can be unknown: why, and the offset of the flag that says that it is known.
    const char *why_unknown;
    size_t known_offset;
};

enum { GJ_METER_COUNT = 19 };

extern const struct gj_meter gj_meter_table[GJ_METER_COUNT];

// An array of `count` booleans, or of numbers that are rounded and finite.
json_t *gj_meter_values(const struct gj_meter *meter, const struct gj_meter_reading *reading);

bool gj_meter_is_known(const struct gj_meter *meter, const struct gj_meter_reading *reading);

json_t *gj_meter_reading_to_json(const struct gj_meter_reading *reading);
