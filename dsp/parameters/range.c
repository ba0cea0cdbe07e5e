#include "dsp/parameters/range.h"

#include <math.h>

// A logarithmic fader over a range that starts at 0 covers this much below its top.
#define LOG_FADER_SPAN 1e-4

// Longer memories sit just below the top of a fader, which is endless.
#define BELOW_TOP 0.999
// The least value sits just above a foot that is off.
#define ABOVE_FOOT 0.001

double gj_lambda_of_memory(double memory_ms, double filter_rate)
{
    const struct gj_tuning tuning = {.memory_ms = memory_ms};
    return round(gj_tuning_lambda(&tuning, filter_rate) * 1e15) / 1e15;
}

double gj_memory_of_lambda(double lambda, double filter_rate)
{
    return lambda < 1 ? -1000 / (filter_rate * log(lambda)) : 0;
}

static bool is_lambda(const struct gj_range *range)
{
    return range->parameter == &gj_parameters[GJ_PARAMETER_LAMBDA];
}

static double bound(const struct gj_parameter *parameter, const struct gj_tuning *bounds)
{
    const void *field = (const char *)bounds + parameter->offset;
    return parameter->type == GJ_INTEGER ? *(const int *)field : *(const double *)field;
}

struct gj_range gj_range_of(const struct gj_parameter *parameter, const struct gj_filter *filter,
                            double filter_rate, bool round)
{
    struct gj_range range = {
        .parameter = parameter,
        .least = parameter->tunable ? bound(parameter, &filter->least) : parameter->least,
        .most = parameter->tunable ? bound(parameter, &filter->most) : parameter->most,
        .filter_rate = filter_rate,
    };
    if (round && parameter->flags & GJ_PARAMETER_GOES_ROUND) {
        range.least *= range.least < 0 ? 2 : 1;
        range.most *= 2;
    }
    range.fader_least = range.least > 0 ? range.least : range.most * LOG_FADER_SPAN;
    range.fader_most = range.most;
    if (is_lambda(&range)) {
        range.least = gj_lambda_of_memory(range.fader_least, filter_rate);
        range.most = 1;
    }
    return range;
}

static double along_log(const struct gj_range *range, double position)
{
    const double value = range->fader_least * pow(range->fader_most / range->fader_least, position);
    return fmin(value, range->fader_most);
}

static double position_on_log(const struct gj_range *range, double value)
{
    return log(value / range->fader_least) / log(range->fader_most / range->fader_least);
}

double gj_range_value_at(const struct gj_range *range, double position)
{
    if (position == 0 && range->parameter->flags & GJ_PARAMETER_ZERO_IS_OFF)
        return 0;
    double value;
    switch (range->parameter->scale) {
    case GJ_SCALE_MEMORY:
        value = position < 1 ? along_log(range, position) : 0;
        return is_lambda(range) ? gj_lambda_of_memory(value, range->filter_rate) : value;
    case GJ_SCALE_LOG:
        value = position > 0 ? along_log(range, position) : range->least;
        break;
    default:
        value = fmin(range->least + position * (range->most - range->least), range->most);
    }
    return range->parameter->type == GJ_INTEGER ? round(value) : value;
}

double gj_range_position_of(const struct gj_range *range, double value)
{
    double position;
    switch (range->parameter->scale) {
    case GJ_SCALE_MEMORY:
        if (is_lambda(range))
            value = gj_memory_of_lambda(value, range->filter_rate);
        position = value > 0 ? fmin(position_on_log(range, value), BELOW_TOP) : 1;
        break;
    case GJ_SCALE_LOG:
        position = position_on_log(range, value);
        break;
    default:
        position = (value - range->least) / (range->most - range->least);
    }
    if (range->parameter->flags & GJ_PARAMETER_ZERO_IS_OFF)
        position = value == 0 ? 0 : fmax(position, ABOVE_FOOT);
    // fmax also turns the NaN of a range with one value into 0.
    return fmin(fmax(position, 0), 1);
}
