// The filter is chosen first and the memories are set last, because names depend on the one and
// lambda on the filter's rate.
#include "dsp/parameters/assign.h"

#include "dsp/parameters/parse.h"

#include <math.h>
#include <string.h>

static const struct gj_parameter *const filter_row = &gj_parameters[GJ_PARAMETER_FILTER];
static const struct gj_parameter *const lambda_row = &gj_parameters[GJ_PARAMETER_LAMBDA];
static const struct gj_parameter *const memory_row = &gj_parameters[GJ_PARAMETER_MEMORY];

// Global values are under the running filter.
struct sorted_assignments {
    const struct gj_given *given[GJ_MAX_FILTERS][GJ_MAX_PARAMETERS];
};

static bool choose_filter(const struct gj_given *given, int *filter, struct gj_error *error)
{
    double index;
    if (!gj_decode_number(filter_row, NULL, 0, false, given, &index, error))
        return false;
    *filter = (int)index;
    return true;
}

bool gj_target_find(const char *key, struct gj_target *target, struct gj_error *error)
{
    char name[64];
    *target = (struct gj_target){.filter = GJ_RUNNING_FILTER};
    if (!gj_text_trim(name, sizeof name, key)) {
        gj_fail(error, "unknown parameter '%.40s...'", key);
        return false;
    }
    char *dot = strchr(name, '.');
    target->parameter = gj_parameter_find(dot ? dot + 1 : name, error);
    if (!target->parameter || !dot)
        return target->parameter != NULL;
    if (!target->parameter->tunable)
        return gj_fail(error, "%s is global: write it without a filter's name",
                       target->parameter->name);
    *dot = '\0';
    return choose_filter(&(struct gj_given){.kind = GJ_GIVEN_TEXT, .text = name}, &target->filter,
                         error) ||
           gj_fail(error, "in '%s.%s': %s", name, dot + 1, error->text);
}

static bool sort(const struct gj_assignment *assignments, size_t count, int *running,
                 struct sorted_assignments *sorted, struct gj_error *error)
{
    const struct gj_given *unprefixed[GJ_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < count; i++) {
        struct gj_target target;
        if (!gj_target_find(assignments[i].name, &target, error))
            return false;
        const struct gj_given *given = &assignments[i].value;
        if (target.parameter == lambda_row && gj_given_is_time(given))
            target.parameter = memory_row;
        const struct gj_given **row =
            target.filter == GJ_RUNNING_FILTER ? unprefixed : sorted->given[target.filter];
        row[target.parameter - gj_parameters] = given;
    }
    if (unprefixed[GJ_PARAMETER_FILTER] &&
        !choose_filter(unprefixed[GJ_PARAMETER_FILTER], running, error))
        return false;
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (unprefixed[i])
            sorted->given[*running][i] = unprefixed[i];
    return true;
}

static bool means_off(const struct gj_given *given, const struct gj_parameter *parameter,
                      size_t filter)
{
    // The filter has no range for it but 0 to 0, and "off" is the first choice.
    struct gj_error ignored;
    double number;
    if (parameter->type == GJ_TEXT)
        return given->kind == GJ_GIVEN_TEXT && !*given->text;
    return gj_decode_number(parameter, gj_filters[filter], 0, false, given, &number, &ignored) &&
           number == 0;
}

static bool store(struct gj_values *values, const struct gj_parameter *parameter, size_t filter,
                  const struct gj_given *given, struct gj_error *error)
{
    if (!gj_parameter_check_applies(parameter, gj_filters[filter], error))
        return parameter->flags & GJ_PARAMETER_OFF_ELSEWHERE && means_off(given, parameter, filter);

    char text[GJ_NAME_SIZE];
    double number;
    if (parameter->type == GJ_TEXT) {
        if (!gj_decode_text(parameter, given, text, error))
            return false;
        gj_values_store_text(values, parameter, filter, text);
    } else {
        if (!gj_decode_number(parameter, gj_filters[filter], 0, values->round, given, &number,
                              error))
            return false;
        gj_values_store(values, parameter, filter, number);
    }
    return true;
}

// Sets the memory from lambda. A client that edits the result of `get` sends memory_ms as well,
// which is stored by now: then the one that it changed counts.
static bool store_lambda(struct gj_tuning *tuning, const struct gj_tuning *before,
                         const struct gj_filter *filter, const struct gj_given *const *given,
                         double rate, struct gj_error *error)
{
    const double filter_rate = gj_tuning_rate(tuning, rate);
    const double old_lambda = gj_lambda_of_memory(before->memory_ms, gj_tuning_rate(before, rate));
    const struct gj_given *given_lambda = given[GJ_PARAMETER_LAMBDA];
    if (given[GJ_PARAMETER_MEMORY] && given_lambda->kind == GJ_GIVEN_NUMBER &&
        given_lambda->number == old_lambda)
        return true;

    double lambda;
    if (!gj_decode_number(lambda_row, filter, filter_rate, false, given_lambda, &lambda, error))
        return false;
    const double memory_ms = gj_memory_of_lambda(lambda, filter_rate);
    const double slack_ms = 1e-4 * tuning->memory_ms;
    if (fabs(tuning->memory_ms - before->memory_ms) > slack_ms &&
        fabs(tuning->memory_ms - memory_ms) > slack_ms)
        return gj_fail(error, "lambda and memory_ms are one setting, and disagree: give only one");

    // Between the longest memory and 1 there is no difference to hear.
    const bool endless = memory_ms == 0 || memory_ms > filter->most.memory_ms * (1 + 1e-6);
    tuning->memory_ms =
        endless ? 0 : fmin(fmax(memory_ms, filter->least.memory_ms), filter->most.memory_ms);
    return true;
}

bool gj_values_assign(struct gj_values *values, const struct gj_assignment *assignments,
                      size_t count, double rate, struct gj_error *error)
{
    struct sorted_assignments sorted = {0};
    int running = (int)gj_values_filter(values);
    if (!sort(assignments, count, &running, &sorted, error))
        return false;

    struct gj_values next = *values;
    next.globals.filter = gj_filters[running];
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        const struct gj_given *const *given = sorted.given[filter];
        for (size_t i = GJ_PARAMETER_MEMORY; i < gj_parameter_count; i++)
            if (given[i] && !store(&next, &gj_parameters[i], filter, given[i], error))
                return false;
        if (given[GJ_PARAMETER_LAMBDA] &&
            !store_lambda(&next.tunings[filter], &values->tunings[filter], gj_filters[filter],
                          given, rate, error))
            return false;
    }
    *values = next;
    return true;
}
