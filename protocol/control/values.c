#include "protocol/control/values.h"

#include "protocol/control/range.h"
#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

static const struct gj_parameter *const filter_row = &gj_parameters[GJ_PARAMETER_FILTER];
static const struct gj_parameter *const lambda_row = &gj_parameters[GJ_PARAMETER_LAMBDA];

struct gj_values gj_values_default(void)
{
    struct gj_values values = {.globals = gj_settings_default()};
    for (size_t i = 0; i < gj_filter_count; i++)
        values.tunings[i] = gj_filters[i]->defaults;
    return values;
}

size_t gj_values_filter(const struct gj_values *values)
{
    size_t index = 0;
    while (gj_filters[index] != values->globals.filter)
        index++;
    return index;
}

struct gj_settings gj_values_settings(const struct gj_values *values)
{
    struct gj_settings settings = values->globals;
    settings.tuning = values->tunings[gj_values_filter(values)];
    return settings;
}

double gj_values_filter_rate(const struct gj_values *values, double rate)
{
    return gj_tuning_rate(&values->tunings[gj_values_filter(values)], rate);
}

static const void *field_of(const struct gj_values *values, const struct gj_parameter *parameter,
                            size_t filter)
{
    if (parameter->tunable)
        return (const char *)&values->tunings[filter] + parameter->offset;
    return (const char *)&values->globals + parameter->offset;
}

void *gj_values_field(struct gj_values *values, const struct gj_parameter *parameter, size_t filter)
{
    return (void *)field_of(values, parameter, filter);
}

// For lambda, its memory time.
static double stored_number(const struct gj_values *values, const struct gj_parameter *parameter,
                            size_t filter)
{
    if (parameter == filter_row)
        return (double)gj_values_filter(values);
    const void *field = field_of(values, parameter, filter);
    if (parameter->type == GJ_NUMBER)
        return *(const double *)field;
    return parameter->type == GJ_SWITCH ? *(const bool *)field : *(const int *)field;
}

static json_t *stored_json(const struct gj_values *values, const struct gj_parameter *parameter,
                           size_t filter)
{
    if (parameter->type == GJ_TEXT)
        return gj_text_to_json(field_of(values, parameter, filter));
    const double number = stored_number(values, parameter, filter);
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

static bool stored_alike(const struct gj_values *a, const struct gj_values *b,
                         const struct gj_parameter *parameter, size_t filter)
{
    if (parameter->type == GJ_TEXT)
        return strcmp(field_of(a, parameter, filter), field_of(b, parameter, filter)) == 0;
    return stored_number(a, parameter, filter) == stored_number(b, parameter, filter);
}

double gj_values_number(const struct gj_values *values, const struct gj_parameter *parameter,
                        double rate)
{
    const double number = stored_number(values, parameter, gj_values_filter(values));
    if (parameter == lambda_row)
        return gj_lambda_of_memory(number, gj_values_filter_rate(values, rate));
    return number;
}

json_t *gj_values_get(const struct gj_values *values, const struct gj_parameter *parameter,
                      double rate)
{
    if (!gj_parameter_applies(parameter, values->globals.filter))
        return NULL;
    if (parameter == lambda_row)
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

gj_parameter_set gj_values_differences(const struct gj_values *before, double rate_before,
                                       const struct gj_values *after, double rate_after)
{
    const size_t filter = gj_values_filter(after);
    const bool switched = before->globals.filter != after->globals.filter;
    gj_parameter_set differences = 0;
    for (size_t i = 0; i < gj_parameter_count; i++) {
        const struct gj_parameter *parameter = &gj_parameters[i];
        if (gj_parameter_applies(parameter, gj_filters[filter]) &&
            ((switched && parameter->tunable) || !stored_alike(before, after, parameter, filter)))
            differences |= gj_parameter_bit(parameter);
    }
    if (gj_values_number(before, lambda_row, rate_before) !=
        gj_values_number(after, lambda_row, rate_after))
        differences |= gj_parameter_bit(lambda_row);
    return differences;
}

static void collect_one(json_t *change, const struct gj_values *values,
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
            if (!base || !stored_alike(values, base, parameter, filter))
                collect_one(change, values, parameter, filter);
        }
    }
}

json_t *gj_values_to_json(const struct gj_values *values)
{
    const struct gj_values defaults = gj_values_default();
    json_t *change = json_object();
    gj_values_collect(change, values, &defaults, 0);
    return change;
}
