#include "protocol/control/meters.h"

#include <math.h>
#include <stddef.h>

#define LIMIT 200.0

#define AT(member) offsetof(struct gj_meter_reading, member)
#define NUMBERS(member, osc, n, digits, text) \
    { \
#member, (osc), (text), AT(member), (n), false, (digits) \
    }
#define FLAGS(member, n, text) \
    { \
#member, NULL, (text), AT(member), (n), true, 0 \
    }

const struct gj_meter gj_meter_table[GJ_METER_COUNT] = {
    NUMBERS(mse_db, "mse", 1, 2, "The power that the canceller leaves, in dBFS."),
    NUMBERS(mse_ratio, NULL, 1, 6, "The power left, as a share of the sum signal's."),
    NUMBERS(band_gain_db, "bands", GJ_METER_BANDS, 2,
            "Gain in dB, 160 Hz to 8 kHz by third octaves."),
    NUMBERS(weighted_gain_db, NULL, 1, 2, "Gain in dB, weighted for intelligibility."),
    FLAGS(gain_exact, 1, "The gains are measured, not estimated."),
    NUMBERS(input_db, NULL, 2, 1, "The inputs' RMS levels in dBFS."),
    NUMBERS(input_peak_db, NULL, 2, 1, "The inputs' peak levels in dBFS."),
    FLAGS(input_clip, 2, "That input clips."),
    NUMBERS(output_db, NULL, 1, 1, "The output's RMS level in dBFS."),
    NUMBERS(output_peak_db, NULL, 1, 1, "The output's peak level in dBFS."),
    FLAGS(output_clip, 1, "The output is at full scale."),
    NUMBERS(talker, NULL, 1, 2, "How surely the talker speaks, 0 to 1."),
    NUMBERS(noise_deg, NULL, 1, 1, "The noise's direction in degrees."),
    NUMBERS(load, NULL, 1, 4, "The share of each period that the callback takes."),
    NUMBERS(beam_db, NULL, GJ_METER_BEAM_POINTS, 1, "The beam in dB, from -90 to 90 degrees."),
};

static double tidy(double value, double scale)
{
    return isnan(value) ? 0 : round(fmin(fmax(value, -LIMIT), LIMIT) * scale) / scale;
}

json_t *gj_meter_values(const struct gj_meter *meter, const struct gj_meter_reading *reading)
{
    const void *field = (const char *)reading + meter->offset;
    const double scale = pow(10, meter->decimals);
    json_t *values = json_array();
    for (int i = 0; i < meter->count; i++)
        json_array_append_new(values, meter->is_flag
                                          ? json_boolean(((const bool *)field)[i])
                                          : json_real(tidy(((const float *)field)[i], scale)));
    return values;
}

bool gj_meter_is_known(const struct gj_meter *meter, const struct gj_meter_reading *reading)
{
    return meter->offset != AT(noise_deg) || reading->noise_found;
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
