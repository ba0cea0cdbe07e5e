#include "protocol/control/values.h"

#include "protocol/control/text.h"

#include <stdio.h>

static const struct gj_parameter *const lambda_row = &gj_parameters[GJ_PARAMETER_LAMBDA];

static json_t *stored_json(const struct gj_values *values, const struct gj_parameter *parameter,
                           size_t filter)
{
    if (parameter->type == GJ_TEXT)
        return gj_text_to_json(gj_values_text(values, parameter, filter));
    const double number = gj_values_stored(values, parameter, filter);
    switch (parameter->type) {
    case GJ_INTEGER:
        return json_integer((json_int_t)number);
    case GJ_SWITCH:
        return json_boolean(number != 0);
    case GJ_CHOICE:
        return json_string(gj_parameter_choice(parameter, (int)number));
    default:
        return json_real(number);
    }
}

json_t *gj_values_get(const struct gj_values *values, const struct gj_parameter *parameter,
                      double rate)
{
    if (!gj_parameter_applies(parameter, values->globals.filter))
        return NULL;
    if (parameter == lambda_row || parameter->flags & GJ_PARAMETER_GOES_ROUND)
        return json_real(gj_values_number(values, parameter, rate));
    return stored_json(values, parameter, gj_values_filter(values));
}

json_t *gj_values_some(const struct gj_values *values, gj_parameter_set set, double rate)
{
    json_t *current = json_object();
    for (size_t i = 0; i < gj_parameter_count; i++) {
        json_t *value = set >> i & 1 ? gj_values_get(values, &gj_parameters[i], rate) : NULL;
        if (value)
            json_object_set_new(current, gj_parameters[i].name, value);
    }
    return current;
}

json_t *gj_values_current(const struct gj_values *values, double rate)
{
    return gj_values_some(values, GJ_ALL_PARAMETERS, rate);
}

void gj_values_collect_one(json_t *change, const struct gj_values *values,
                           const struct gj_parameter *parameter, size_t filter)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%s", gj_filters[filter]->name, parameter->name);
    json_object_set_new(change, parameter->tunable ? name : parameter->name,
                        stored_json(values, parameter, filter));
}

void gj_values_collect(json_t *change, const struct gj_values *values, const struct gj_values *base,
                       unsigned skipped_flags)
{
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        for (size_t i = 0; i < gj_parameter_count; i++) {
            const struct gj_parameter *parameter = &gj_parameters[i];
            // memory_ms stands for lambda, since it means the same at every rate.
            if (parameter == lambda_row || parameter->flags & skipped_flags ||
                !gj_parameter_applies(parameter, gj_filters[filter]))
                continue;
            if (!base || !gj_values_alike(values, base, parameter, filter))
                gj_values_collect_one(change, values, parameter, filter);
        }
    }
}

json_t *gj_values_to_json(const struct gj_values *values)
{
    const struct gj_values defaults = gj_values_default(), unlocked = gj_values_unlocked(values);
    json_t *change = json_object();
    gj_values_collect(change, &unlocked, &defaults, 0);
    if (values->bypass_is_held)
        json_object_del(change, "bypass");
    return change;
}
