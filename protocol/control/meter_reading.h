// One reading of the meters, as clients get it. Levels are in dB relative to full scale; values
// that are not finite are sent as the nearest limit.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/interface/meter_figures.h"

#include <jansson.h>
#include <stdbool.h>

enum { GJ_METER_BANDS = 18, GJ_METER_BEAM_POINTS = 37, GJ_METER_CIRCLE_POINTS = 73 };

struct gj_meter_reading {
    float mse_db;                       // the power that the canceller leaves
    float mse_ratio;                    // the same, as a share of the sum signal's power
    float band_gain_db[GJ_METER_BANDS]; // third octaves from 160 Hz to 8 kHz; more is better
    float weighted_gain_db;             // weighted for intelligibility
    bool gain_known;                    // or else the two above go out as null
    bool gain_exact;                    // the gains are measured, not estimated
    int n_inputs;                       // fewer than two count as two
    float input_db[GJ_MOST_MICROPHONES], input_peak_db[GJ_MOST_MICROPHONES];
    bool input_clip[GJ_MOST_MICROPHONES];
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
    float load;        // the share of each period that the callback takes
    int n_beam_points; // from -90 to 90 degrees, or all the way round, in steps of 5
    float beam_db[GJ_METER_CIRCLE_POINTS];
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
    // If an array can make it longer: its most, and the offset of the int that gives its length.
    int most;
    size_t count_offset;
    bool is_flag;
    int decimals;
    // If it can be unknown: why, and the offset of the flag that says that it is known.
    const char *why_unknown;
    size_t known_offset;
};

enum { GJ_METER_COUNT = 19 };

extern const struct gj_meter gj_meter_table[GJ_METER_COUNT];

// An array of booleans, or of numbers that are rounded and finite.
json_t *gj_meter_values(const struct gj_meter *meter, const struct gj_meter_reading *reading);

bool gj_meter_is_known(const struct gj_meter *meter, const struct gj_meter_reading *reading);

json_t *gj_meter_reading_to_json(const struct gj_meter_reading *reading);
