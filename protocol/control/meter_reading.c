#include "protocol/control/meter_reading.h"

#include <math.h>
#include <stddef.h>

#define LIMIT 200.0

#define AT(member) offsetof(struct gj_meter_reading, member)
#define METER(member, n) .name = #member, .offset = AT(member), .count = (n)
#define NUMBERS(member, n, digits) METER(member, n), .decimals = (digits)
#define FLAGS(member, n) METER(member, n), .is_flag = true
#define GROWS_TO(n, length) .most = (n), .count_offset = AT(length)
#define PER_INPUT GROWS_TO(GJ_MOST_MICROPHONES, n_inputs)
#define KNOWN_IF(flag, why_not) .known_offset = AT(flag), .why_unknown = (why_not)

const struct gj_meter gj_meter_table[GJ_METER_COUNT] = {
    {NUMBERS(mse_db, 1, 2), .osc_name = "mse",
     .help = "The power that the canceller leaves, in dBFS."},
    {NUMBERS(mse_ratio, 1, 6), .help = "The power left, as a share of the sum signal's."},
    {NUMBERS(band_gain_db, GJ_METER_BANDS, 2), KNOWN_IF(gain_known, "the gain is not known now"),
     .osc_name = "bands",
     .help = "The gain in talker-to-noise ratio in dB, by third octaves from 160 Hz to 8 kHz."},
    {NUMBERS(weighted_gain_db, 1, 2), KNOWN_IF(gain_known, "the gain is not known now"),
     .help = "That gain, weighted for intelligibility."},
    {FLAGS(gain_exact, 1), .help = "The gains are measured, as in the demo, and not estimated."},
    {NUMBERS(input_db, 2, 1), PER_INPUT, .help = "The inputs' RMS levels in dBFS."},
    {NUMBERS(input_peak_db, 2, 1), PER_INPUT, .help = "The inputs' peak levels in dBFS."},
    {FLAGS(input_clip, 2), PER_INPUT, .help = "That input clips."},
    {NUMBERS(output_db, 1, 1), .help = "The output's RMS level in dBFS."},
    {NUMBERS(output_peak_db, 1, 1), .help = "The output's peak level in dBFS."},
    {FLAGS(output_clip, 1), .help = "The output is at full scale."},
    {NUMBERS(talker, 1, 2), .help = "How surely the talker speaks, 0 to 1."},
    {FLAGS(talking, 1), .help = "True from a sentence's start to its end."},
    {NUMBERS(talker_deg, 1, 1), KNOWN_IF(talker_found, "no talker has been found"),
     .help = "The talker's direction in degrees."},
    {NUMBERS(noise_deg, 1, 1), KNOWN_IF(noise_found, "no direction stands out"),
     .help = "The noise's direction in degrees."},
    {NUMBERS(echo_removed_db, 1, 1), KNOWN_IF(echo_known, "no echo is heard"),
     .help = "How much of the loudspeakers' echo is removed, in dB."},
    {NUMBERS(leveller_db, 1, 1), .help = "The leveller's gain in dB; 0 while it is off."},
    {NUMBERS(load, 1, 4), .help = "The share of each period that the callback takes."},
    {NUMBERS(beam_db, GJ_METER_BEAM_POINTS, 1), GROWS_TO(GJ_METER_CIRCLE_POINTS, n_beam_points),
     .help = "The beam's gain in dB over the speech band, in steps of 5 degrees from -90 to 90, or "
             "on a round array from -180 to 180."},
};

struct gj_meter_reading gj_meter_reading_make(const struct gj_meter_figures *figures,
                                              const struct gj_report *report, double load)
{
    struct gj_meter_reading reading = {
        .mse_db = (float)figures->mse_db,
        .mse_ratio = (float)figures->mse_share,
        .weighted_gain_db = figures->gain_is_exact ? (float)figures->gain_db : report->gain_db,
        .gain_exact = figures->gain_is_exact,
        .gain_known = figures->gain_is_exact || report->gain_known,
        .n_inputs = report->geometry.count,
        .n_beam_points = report->round ? GJ_METER_CIRCLE_POINTS : GJ_METER_BEAM_POINTS,
        .output_db = (float)figures->out.rms_db,
        .output_peak_db = (float)figures->out.peak_db,
        .output_clip = figures->out.clipped,
        .talker = report->talker,
        .talking = report->talking,
        .talker_found = report->talker_found,
        .talker_deg = report->talker_deg,
        .echo_known = report->echo.playing && !report->echo.unheard,
        .echo_removed_db = report->echo.removed_db,
        .noise_found = report->noise_found,
        .noise_deg = report->noise_deg,
        .leveller_db = report->leveller_db,
        .load = (float)load,
    };
    for (int band = 0; band < GJ_METER_BANDS; band++)
        reading.band_gain_db[band] = figures->gain_is_exact ? (float)figures->band_gain_db[band]
                                                            : report->band_gain_db[band];
    for (int i = 0; i < GJ_MOST_MICROPHONES; i++) {
        reading.input_db[i] = (float)figures->in[i].rms_db;
        reading.input_peak_db[i] = (float)figures->in[i].peak_db;
        reading.input_clip[i] = figures->in[i].clipped;
    }
    for (int i = 0; i < reading.n_beam_points; i++)
        reading.beam_db[i] = (float)gj_report_beam_db(report, 5 * i - (report->round ? 180 : 90));
    return reading;
}

static double tidy(double value, double scale)
{
    return isnan(value) ? 0 : round(fmin(fmax(value, -LIMIT), LIMIT) * scale) / scale;
}

json_t *gj_meter_values(const struct gj_meter *meter, const struct gj_meter_reading *reading)
{
    const void *field = (const char *)reading + meter->offset;
    const double scale = pow(10, meter->decimals);
    json_t *values = json_array();
    const int grown = meter->most ? *(const int *)((const char *)reading + meter->count_offset) : 0;
    for (int i = 0; i < meter->count || i < grown; i++)
        json_array_append_new(values, meter->is_flag
                                          ? json_boolean(((const bool *)field)[i])
                                          : json_real(tidy(((const float *)field)[i], scale)));
    return values;
}

bool gj_meter_is_known(const struct gj_meter *meter, const struct gj_meter_reading *reading)
{
    return !meter->why_unknown || *(const bool *)((const char *)reading + meter->known_offset);
}

static json_t *meter_to_json(const struct gj_meter *meter, const struct gj_meter_reading *reading)
{
    if (!gj_meter_is_known(meter, reading))
        return json_null();
    json_t *values = gj_meter_values(meter, reading);
    json_t *value = json_incref(meter->count == 1 ? json_array_get(values, 0) : values);
    json_decref(values);
    return value;
}

json_t *gj_meter_reading_to_json(const struct gj_meter_reading *reading)
{
    json_t *meters = json_object();
    for (size_t i = 0; i < GJ_METER_COUNT; i++)
        json_object_set_new(meters, gj_meter_table[i].name,
                            meter_to_json(&gj_meter_table[i], reading));
    return meters;
}
