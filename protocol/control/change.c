// Applies changes, as values.h declares them. The filter is chosen first and the memories are set
// last, because names depend on the one and lambda on the filter's rate.
#include "protocol/control/values.h"

#include "protocol/control/decode.h"
#include "protocol/control/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { RUNNING_FILTER = -1 };

static const struct gj_parameter *const filter_row = &gj_parameters[GJ_PARAMETER_FILTER];
static const struct gj_parameter *const lambda_row = &gj_parameters[GJ_PARAMETER_LAMBDA];
static const struct gj_parameter *const memory_row = &gj_parameters[GJ_PARAMETER_MEMORY];

// What a name such as "mu" or "fir.mu" stands for.
struct target {
    const struct gj_parameter *parameter;
    int filter; // or RUNNING_FILTER
};

// A change, sorted. The values are borrowed from it.
struct sorted_change {
    const json_t *given[GJ_MAX_FILTERS][GJ_MAX_PARAMETERS]; // global ones under the running filter
};

static bool choose_filter(const json_t *given, int *filter, struct gj_error *error)
{
    double index;
    if (!gj_decode_number(filter_row, NULL, 0, given, &index, error))
        return false;
    *filter = (int)index;
    return true;
}

static bool resolve(const char *key, struct target *target, struct gj_error *error)
{
    char name[64];
    *target = (struct target){.filter = RUNNING_FILTER};
    if (!gj_text_trim(name, sizeof name, key)) {
        gj_fail(error, "unknown parameter '%.40s...'", key);
        return false;
    }
    const char *dot = strchr(name, '.');
    target->parameter = gj_parameter_find(dot ? dot + 1 : name, error);
    if (!target->parameter || !dot)
        return target->parameter != NULL;
    if (!target->parameter->tunable)
        return gj_fail(error, "%s is global: write it without a filter's name",
                       target->parameter->name);
    json_t *prefix = json_stringn(name, (size_t)(dot - name));
    const bool found = choose_filter(prefix, &target->filter, error);
    json_decref(prefix);
    return found || gj_fail(error, "in '%s': %s", name, error->text);
}

bool gj_values_add_named(json_t *to, const struct gj_values *values, const char *key, double rate,
                         struct gj_error *error)
{
    struct target target;
    if (!resolve(key, &target, error))
        return false;
    struct gj_values viewed = *values;
    char name[64];
    if (target.filter == RUNNING_FILTER) {
        snprintf(name, sizeof name, "%s", target.parameter->name);
    } else {
        viewed.globals.filter = gj_filters[target.filter];
        snprintf(name, sizeof name, "%s.%s", viewed.globals.filter->name, target.parameter->name);
    }
    if (!gj_parameter_check_applies(target.parameter, viewed.globals.filter, error))
        return false;
    json_object_set_new(to, name, gj_values_get(&viewed, target.parameter, rate));
    return true;
}

static bool sort(const json_t *change, int *running, struct sorted_change *sorted,
                 struct gj_error *error)
{
    const json_t *unprefixed[GJ_MAX_PARAMETERS] = {0};
    const char *key;
    json_t *given;
    json_object_foreach ((json_t *)change, key, given) {
        struct target target;
        if (!resolve(key, &target, error))
            return false;
        const json_t **row =
            target.filter == RUNNING_FILTER ? unprefixed : sorted->given[target.filter];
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

static bool means_off(const json_t *given, const struct gj_parameter *parameter, size_t filter)
{
    // The filter has no range for it but 0 to 0, and "off" is the first choice.
    struct gj_error ignored;
    double number;
    if (parameter->type == GJ_TEXT)
        return json_is_string(given) && json_string_length(given) == 0;
    return gj_decode_number(parameter, gj_filters[filter], 0, given, &number, &ignored) &&
           number == 0;
}

static bool store(struct gj_values *values, const struct gj_parameter *parameter, size_t filter,
                  const json_t *given, struct gj_error *error)
{
    if (!gj_parameter_check_applies(parameter, gj_filters[filter], error))
        return parameter->flags & GJ_PARAMETER_OFF_ELSEWHERE && means_off(given, parameter, filter);

    void *field = gj_values_field(values, parameter, filter);
    if (parameter->type == GJ_TEXT)
        return gj_decode_text(parameter, given, field, error);
    double number;
    if (!gj_decode_number(parameter, gj_filters[filter], 0, given, &number, error))
        return false;
    if (parameter->type == GJ_NUMBER)
        *(double *)field = number;
    else if (parameter->type == GJ_SWITCH)
        *(bool *)field = number != 0;
    else
        *(int *)field = (int)number;
    return true;
}

// Sets the memory from lambda. A client that edits the result of `get` sends memory_ms as well,
// which is stored by now: then the one that it changed counts.
static bool store_lambda(struct gj_tuning *tuning, const struct gj_tuning *before,
                         const struct gj_filter *filter, const json_t *const *given, double rate,
                         struct gj_error *error)
{
    const double filter_rate = gj_tuning_rate(tuning, rate);
    const double old_lambda = gj_lambda_of_memory(before->memory_ms, gj_tuning_rate(before, rate));
    const json_t *given_lambda = given[GJ_PARAMETER_LAMBDA];
    if (given[GJ_PARAMETER_MEMORY] && json_is_number(given_lambda) &&
        json_number_value(given_lambda) == old_lambda)
        return true;

    double lambda;
    if (!gj_decode_number(lambda_row, filter, filter_rate, given_lambda, &lambda, error))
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

bool gj_values_apply(struct gj_values *values, const json_t *change, double rate,
                     struct gj_error *error)
{
    if (!json_is_object(change))
        return gj_fail(error, "values must be an object of names and values");
    struct sorted_change sorted = {0};
    int running = (int)gj_values_filter(values);
    if (!sort(change, &running, &sorted, error))
        return false;

    struct gj_values next = *values;
    next.globals.filter = gj_filters[running];
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        const json_t *const *given = sorted.given[filter];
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

static void name_target(char *name, size_t size, int filter, const struct gj_parameter *parameter)
{
    if (filter == RUNNING_FILTER)
        snprintf(name, size, "%s", parameter->name);
    else
        snprintf(name, size, "%s.%s", gj_filters[filter]->name, parameter->name);
}

json_t *gj_change_canonical(const json_t *change, double rate, struct gj_error *error)
{
    struct gj_values values = gj_values_default();
    if (!gj_values_apply(&values, change, rate, error))
        return NULL;
    json_t *all = json_object(), *canonical = json_object();
    gj_values_collect(all, &values, NULL, 0);
    const char *key;
    json_t *given;
    json_object_foreach ((json_t *)change, key, given) {
        struct target target;
        if (!resolve(key, &target, error))
            continue;
        if (target.parameter->tunable && target.filter == RUNNING_FILTER)
            target.filter = (int)gj_values_filter(&values);
        char name[64];
        name_target(name, sizeof name, target.filter,
                    target.parameter == lambda_row ? memory_row : target.parameter);
        if (json_object_get(all, name))
            json_object_set(canonical, name, json_object_get(all, name));
    }
    json_decref(all);
    return canonical;
}

bool gj_change_add_text(json_t *change, const char *assignment, struct gj_error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return gj_fail(error, "'%.64s' is not NAME=VALUE", assignment);
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
    struct target target;
    if (!resolve(name, &target, error))
        return false;
    json_t *value = json_string(equals + 1);
    if (!value)
        return gj_fail(error, "the value of %s is not UTF-8", target.parameter->name);

    if (target.parameter == lambda_row || target.parameter == memory_row) {
        name_target(name, sizeof name, target.filter,
                    target.parameter == lambda_row ? memory_row : lambda_row);
        json_object_del(change, name);
    }
    name_target(name, sizeof name, target.filter, target.parameter);
    return json_object_set_new(change, name, value) == 0 || gj_fail(error, "out of memory");
}

bool gj_values_apply_texts(struct gj_values *values, const char *const *assignments, size_t count,
                           double rate, struct gj_error *error)
{
    json_t *change = json_object();
    bool valid = true;
    for (size_t i = 0; i < count && valid; i++)
        valid = gj_change_add_text(change, assignments[i], error);
    valid = valid && gj_values_apply(values, change, rate, error);
    json_decref(change);
    return valid;
}
