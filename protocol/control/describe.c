#include "protocol/control/describe.h"

#include "dsp/base/bands.h"
#include "dsp/parameters/range.h"

#include <math.h>

static const char *const type_names[] = {
    [GJ_NUMBER] = "number", [GJ_INTEGER] = "integer", [GJ_SWITCH] = "boolean",
    [GJ_CHOICE] = "choice", [GJ_TEXT] = "text",
};

static const char *const scale_names[] = {
    [GJ_SCALE_LINEAR] = "linear",
    [GJ_SCALE_LOG] = "log",
    [GJ_SCALE_MEMORY] = "memory",
};

static json_t *default_of(const struct gj_parameter *parameter, const struct gj_values *values,
                          double rate)
{
    struct gj_values defaults = gj_values_default();
    if (parameter->tunable)
        defaults.globals.filter = values->globals.filter;
    // The default memory, at the rate that the filter has now.
    const bool is_lambda = parameter == &gj_parameters[GJ_PARAMETER_LAMBDA];
    const size_t filter = gj_values_filter(values);
    if (is_lambda)
        defaults.tunings[filter].rate = values->tunings[filter].rate;
    return gj_values_get(&defaults, parameter, rate);
}

static void add_range(json_t *entry, const struct gj_range *range)
{
    const struct gj_parameter *parameter = range->parameter;
    if (parameter->type == GJ_INTEGER)
        json_object_update_new(
            entry, json_pack("{si si}", "min", (int)range->least, "max", (int)range->most));
    else
        json_object_update_new(entry,
                               json_pack("{sf sf}", "min", range->least, "max", range->most));
    json_object_set_new(entry, "scale", json_string(scale_names[parameter->scale]));
    if (parameter->flags & GJ_PARAMETER_ZERO_IS_OFF)
        json_object_set_new(entry, "zero_is_off", json_true());
    if (parameter->scale == GJ_SCALE_LOG)
        json_object_set_new(entry, "fader_min", json_real(range->fader_least));
}

static json_t *choices_of(const struct gj_parameter *parameter, const struct gj_filter *filter,
                          const json_t *weights)
{
    json_t *choices = json_array();
    if (parameter->type == GJ_TEXT) {
        json_array_append_new(choices, json_string(""));
        json_array_extend(choices, (json_t *)weights);
        return choices;
    }
    for (int i = 0; gj_parameter_choice(parameter, i); i++)
        if (gj_parameter_allows_choice(parameter, filter, i))
            json_array_append_new(choices, json_string(gj_parameter_choice(parameter, i)));
    return choices;
}

json_t *gj_describe_parameter(const struct gj_parameter *parameter, const struct gj_values *values,
                              double rate, const json_t *weights)
{
    const struct gj_settings settings = gj_values_settings(values);
    const bool applies = gj_parameter_applies(parameter, settings.filter);
    json_t *entry = json_pack(
        "{ss ss ss ss ss ss sb sb sb}", "name", parameter->name, "label", parameter->label, "help",
        parameter->help, "type", type_names[parameter->type], "unit",
        parameter->unit ? parameter->unit : "", "scope", parameter->tunable ? "filter" : "global",
        "applies", applies, "active", gj_parameter_active(parameter, &settings), "advanced",
        (parameter->flags & GJ_PARAMETER_ADVANCED) != 0);
    if (!applies)
        return entry;

    json_object_set_new(entry, "default", default_of(parameter, values, rate));
    if (gj_parameter_is_numeric(parameter)) {
        const struct gj_range range = gj_range_of(
            parameter, settings.filter, gj_values_filter_rate(values, rate), values->round);
        add_range(entry, &range);
    } else if (parameter->type != GJ_SWITCH) {
        json_object_set_new(entry, "choices", choices_of(parameter, settings.filter, weights));
    }
    return entry;
}

json_t *gj_describe(const struct gj_values *values, double rate, const json_t *weights)
{
    json_t *bands = json_array(), *filters = json_array(), *parameters = json_array();
    for (size_t i = 0; i < GJ_BANDS; i++)
        json_array_append_new(bands, json_real(gj_band_centre_hz[i]));
    for (size_t i = 0; i < gj_filter_count; i++)
        json_array_append_new(filters, json_pack("{ss ss}", "name", gj_filters[i]->name, "summary",
                                                 gj_filters[i]->summary));
    for (size_t i = 0; i < gj_parameter_count; i++)
        json_array_append_new(parameters,
                              gj_describe_parameter(&gj_parameters[i], values, rate, weights));
    return json_pack("{ss sf so so so}", "filter", values->globals.filter->name, "filter_rate",
                     gj_values_filter_rate(values, rate), "bands_hz", bands, "filters", filters,
                     "parameters", parameters);
}

json_t *gj_describe_array(const struct gj_geometry *array)
{
    json_t *places = array->count ? json_array() : json_null();
    for (int i = 0; i < array->count; i++) {
        json_t *place = json_array();
        for (int axis = 0; axis < 3; axis++)
            json_array_append_new(place, json_real(round(1e4 * array->places_m[i][axis]) / 100));
        json_array_append_new(places, place);
    }
    return places;
}
