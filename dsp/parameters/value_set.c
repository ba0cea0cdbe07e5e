#include "dsp/parameters/value_set.h"

#include "dsp/parameters/range.h"

#include <math.h>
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

void gj_settings_fold_beam(struct gj_settings *settings)
{
    if (fabs(settings->steer_deg) > 90)
        settings->steer_deg = copysign(180, settings->steer_deg) - settings->steer_deg;
    settings->width_deg = fmin(settings->width_deg, 180);
}

struct gj_values gj_values_unlocked(const struct gj_values *values)
{
    struct gj_values unlocked = *values;
    if (values->free_beam.waiting) {
        unlocked.globals.steer_deg = values->free_beam.steer_deg;
        unlocked.globals.width_deg = values->free_beam.width_deg;
    }
    unlocked.free_beam.waiting = false;
    return unlocked;
}

static double acting_angle(const struct gj_values *values, const struct gj_parameter *parameter)
{
    struct gj_values acting = *values;
    if (!values->round)
        gj_settings_fold_beam(&acting.globals);
    return gj_values_stored(&acting, parameter, 0);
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

struct gj_tuning *gj_values_tuning(struct gj_values *values)
{
    return &values->tunings[gj_values_filter(values)];
}

const char *gj_values_text(const struct gj_values *values, const struct gj_parameter *parameter,
                           size_t filter)
{
    return field_of(values, parameter, filter);
}

void gj_values_store_text(struct gj_values *values, const struct gj_parameter *parameter,
                          size_t filter, const char *text)
{
    snprintf((char *)field_of(values, parameter, filter), GJ_NAME_SIZE, "%s", text);
}

void gj_values_store(struct gj_values *values, const struct gj_parameter *parameter, size_t filter,
                     double number)
{
    void *field = (void *)field_of(values, parameter, filter);
    if (parameter == filter_row)
        values->globals.filter = gj_filters[(size_t)number];
    else if (parameter->type == GJ_NUMBER)
        *(double *)field = number;
    else if (parameter->type == GJ_SWITCH)
        *(bool *)field = number != 0;
    else
        *(int *)field = (int)number;
}

double gj_values_stored(const struct gj_values *values, const struct gj_parameter *parameter,
                        size_t filter)
{
    if (parameter == filter_row)
        return (double)gj_values_filter(values);
    const void *field = field_of(values, parameter, filter);
    if (parameter->type == GJ_NUMBER)
        return *(const double *)field;
    return parameter->type == GJ_SWITCH ? *(const bool *)field : *(const int *)field;
}

bool gj_values_alike(const struct gj_values *a, const struct gj_values *b,
                     const struct gj_parameter *parameter, size_t filter)
{
    if (parameter->type == GJ_TEXT)
        return strcmp(field_of(a, parameter, filter), field_of(b, parameter, filter)) == 0;
    return gj_values_stored(a, parameter, filter) == gj_values_stored(b, parameter, filter);
}

double gj_values_number(const struct gj_values *values, const struct gj_parameter *parameter,
                        double rate)
{
    if (parameter->flags & GJ_PARAMETER_GOES_ROUND)
        return acting_angle(values, parameter);
    const double number = gj_values_stored(values, parameter, gj_values_filter(values));
    if (parameter == lambda_row)
        return gj_lambda_of_memory(number, gj_values_filter_rate(values, rate));
    return number;
}

double gj_values_default_number(const struct gj_values *values,
                                const struct gj_parameter *parameter, double rate)
{
    const struct gj_values defaults = gj_values_default();
    const double number = gj_values_stored(&defaults, parameter, gj_values_filter(values));
    if (parameter == lambda_row)
        return gj_lambda_of_memory(number, gj_values_filter_rate(values, rate));
    return number;
}

gj_parameter_set gj_values_differences(const struct gj_values *before, double rate_before,
                                       const struct gj_values *after, double rate_after)
{
    const size_t filter = gj_values_filter(after);
    const bool switched = before->globals.filter != after->globals.filter;
    gj_parameter_set differences = 0;
    for (size_t i = 0; i < gj_parameter_count; i++) {
        const struct gj_parameter *parameter = &gj_parameters[i];
        // An angle's place on its fader changes with its range.
        const bool alike = parameter->flags & GJ_PARAMETER_GOES_ROUND
                               ? before->round == after->round && acting_angle(before, parameter) ==
                                                                      acting_angle(after, parameter)
                               : gj_values_alike(before, after, parameter, filter);
        if (gj_parameter_applies(parameter, gj_filters[filter]) &&
            ((switched && parameter->tunable) || !alike))
            differences |= gj_parameter_bit(parameter);
    }
    if (gj_values_number(before, lambda_row, rate_before) !=
        gj_values_number(after, lambda_row, rate_after))
        differences |= gj_parameter_bit(lambda_row);
    return differences;
}
