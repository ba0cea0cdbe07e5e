#include "protocol/control/ramps.h"

size_t gj_ramp_row(const struct gj_parameter *parameter)
{
    const size_t row = (size_t)(parameter - gj_parameters);
    return row == GJ_PARAMETER_LAMBDA ? GJ_PARAMETER_MEMORY : row;
}

size_t gj_ramp_filter(const struct gj_target *target, const struct gj_values *values)
{
    return target->filter == GJ_RUNNING_FILTER ? gj_values_filter(values) : (size_t)target->filter;
}

gj_parameter_set gj_ramps_overruled(const struct gj_ramp *ramps, const json_t *change,
                                    const struct gj_values *changed)
{
    gj_parameter_set overruled = 0;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)change, name, value) {
        struct gj_target target;
        struct gj_error ignored;
        if (!gj_target_find(name, &target, &ignored))
            continue;
        const size_t row = gj_ramp_row(target.parameter);
        if (!target.parameter->tunable || ramps[row].filter == gj_ramp_filter(&target, changed))
            overruled |= gj_parameter_bit(&gj_parameters[row]);
    }
    return overruled;
}

double gj_ramp_value(const struct gj_ramp *ramp, size_t row, double progress, double rate,
                     bool round)
{
    if (progress >= 1 || ramp->from == ramp->to)
        return ramp->to;
    const struct gj_range range =
        gj_range_of(&gj_parameters[row], gj_filters[ramp->filter], rate, round);
    const double first = gj_range_position_of(&range, ramp->from);
    const double last = gj_range_position_of(&range, ramp->to);
    return gj_range_value_at(&range, first + progress * (last - first));
}
