// What an instance tells of its parameters, presets and meters.
#include "dsp/interface/instance.h"

#include "dsp/parameters/assign.h"
#include "dsp/parameters/builtin_presets.h"
#include "dsp/parameters/parse.h"

#include <math.h>
#include <string.h>

enum { USUAL_RATE = 48000 };

const char *gjbeam_get(gjbeam *beam, const char *name)
{
    struct gj_target target;
    if (!gj_target_find(name ? name : "", &target, &beam->error))
        return NULL;
    const struct gj_parameter *parameter = target.parameter;
    struct gj_values values = beam->values;
    if (target.filter != GJ_RUNNING_FILTER)
        values.globals.filter = gj_filters[target.filter];
    if (!gj_parameter_check_applies(parameter, values.globals.filter, &beam->error))
        return NULL;
    if (parameter->type == GJ_TEXT)
        return "";
    const double number = gj_values_number(&values, parameter, beam->rate);
    if (parameter->type == GJ_SWITCH)
        return number != 0 ? "on" : "off";
    if (parameter->type == GJ_CHOICE)
        return gj_parameter_choice(parameter, (int)number);
    gj_text_write_number(beam->value_text, sizeof beam->value_text, number, 15);
    return beam->value_text;
}

// The only text names a file, which the library cannot use.
static const struct gj_parameter *listed_parameter(size_t index)
{
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (gj_parameters[i].type != GJ_TEXT && index-- == 0)
            return &gj_parameters[i];
    return NULL;
}

static int count_choices(const struct gj_parameter *parameter)
{
    int count = 0;
    while (parameter->type == GJ_CHOICE && gj_parameter_choice(parameter, count))
        count++;
    return count;
}

static bool changes_in_place(const struct gj_parameter *parameter, const struct gj_values *values)
{
    struct gj_values other = *values;
    const size_t filter = gj_values_filter(values);
    gj_values_store(&other, parameter, filter, gj_values_stored(values, parameter, filter) == 0);
    const struct gj_settings before = gj_values_settings(values);
    const struct gj_settings after = gj_values_settings(&other);
    return !gj_settings_need_rebuild(&before, &after);
}

static unsigned flags_of(const struct gj_parameter *parameter, const struct gj_values *values)
{
    const struct gj_settings settings = gj_values_settings(values);
    return (parameter->tunable ? GJBEAM_PER_FILTER : 0) |
           (gj_parameter_active(parameter, &settings) ? GJBEAM_ACTIVE : 0) |
           (changes_in_place(parameter, values) ? GJBEAM_REALTIME : 0) |
           (parameter->flags & GJ_PARAMETER_ADVANCED ? GJBEAM_ADVANCED : 0) |
           (parameter->flags & GJ_PARAMETER_ZERO_IS_OFF ? GJBEAM_ZERO_IS_OFF : 0) |
           (parameter->scale != GJ_SCALE_LINEAR ? GJBEAM_LOGARITHMIC : 0);
}

int gjbeam_describe(const gjbeam *beam, size_t index, struct gjbeam_parameter *parameter)
{
    static const enum gjbeam_type types[] = {[GJ_NUMBER] = GJBEAM_NUMBER,
                                             [GJ_INTEGER] = GJBEAM_INTEGER,
                                             [GJ_SWITCH] = GJBEAM_SWITCH,
                                             [GJ_CHOICE] = GJBEAM_CHOICE};
    const struct gj_parameter *row = listed_parameter(index);
    if (!row)
        return gj_instance_status(false);
    const struct gj_values values = beam ? beam->values : gj_values_default();
    const double rate = beam ? beam->rate : USUAL_RATE;
    *parameter = (struct gjbeam_parameter){
        .name = row->name,
        .label = row->label,
        .help = row->help,
        .unit = row->unit ? row->unit : "",
        .type = types[row->type],
        .flags = flags_of(row, &values),
        .most = row->type == GJ_CHOICE ? count_choices(row) - 1 : 1,
        .default_value = gj_values_default_number(&values, row, rate),
    };
    if (gj_parameter_is_numeric(row)) {
        const struct gj_range range = gj_range_of(
            row, values.globals.filter, gj_values_filter_rate(&values, rate), values.round);
        parameter->least = range.least;
        parameter->most = range.most;
    }
    return gj_instance_status(true);
}

const char *gjbeam_choice(const char *name, size_t index)
{
    const struct gj_parameter *parameter =
        gj_parameter_find(name ? name : "", &(struct gj_error){0});
    return parameter && index < (size_t)count_choices(parameter)
               ? gj_parameter_choice(parameter, (int)index)
               : NULL;
}

const char *gjbeam_preset_name(size_t index)
{
    return index < gj_builtin_preset_count ? gj_builtin_presets[index].name : NULL;
}

const char *gjbeam_preset_summary(size_t index)
{
    return index < gj_builtin_preset_count ? gj_builtin_presets[index].summary : NULL;
}

struct reading {
    const char *name;
    double value;
};

static struct reading read_meter(const struct gj_report *report, size_t index)
{
    const struct gj_echo_report *echo = &report->echo;
    const bool lone = report->pair.fault != GJ_PAIR_SOUND && report->pair.fault != GJ_PAIR_APART;
    const struct reading readings[] = {
        {"talker", report->talker},
        {"talking", report->talking},
        {"talker_deg", report->talker_found ? report->talker_deg : NAN},
        {"outside_deg", report->outside.heard ? report->outside.deg : NAN},
        {"noise_deg", report->noise_found ? report->noise_deg : NAN},
        {"weighted_gain_db", report->gain_known ? report->gain_db : NAN},
        {"echo_removed_db", echo->playing && !echo->unheard ? echo->removed_db : NAN},
        {"mismatch_db", report->mismatch_db},
        {"lone_input", lone ? report->pair.kept + 1 : 0},
        {"leveller_db", report->leveller_db},
    };
    return index < sizeof readings / sizeof readings[0] ? readings[index] : (struct reading){0};
}

const char *gjbeam_meter_name(size_t index)
{
    static const struct gj_report blank;
    return read_meter(&blank, index).name;
}

int gjbeam_meter(gjbeam *beam, const char *name, double *reading)
{
    gj_driver_tidy(beam->driver);
    struct gj_suggestion suggestion = {.typed = name ? name : ""};
    for (size_t i = 0; gjbeam_meter_name(i); i++) {
        if (strcmp(gjbeam_meter_name(i), suggestion.typed) == 0) {
            *reading = read_meter(gj_driver_report(beam->driver), i).value;
            return gj_instance_status(true);
        }
    }
    for (size_t i = 0; gjbeam_meter_name(i); i++)
        gj_suggestion_offer(&suggestion, gjbeam_meter_name(i));
    return gj_instance_status(
        gj_fail(&beam->error, "unknown meter '%.64s'%s", suggestion.typed, suggestion.hint));
}
