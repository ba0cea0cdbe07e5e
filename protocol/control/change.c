// Changes in JSON, as values.h declares them.
#include "protocol/control/values.h"

#include "dsp/parameters/assign.h"
#include "dsp/parameters/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct gj_parameter *const lambda_row = &gj_parameters[GJ_PARAMETER_LAMBDA];
static const struct gj_parameter *const memory_row = &gj_parameters[GJ_PARAMETER_MEMORY];

static struct gj_given fader_of(const json_t *object)
{
    const json_t *position =
        json_object_size(object) == 1 ? json_object_get(object, "fader") : NULL;
    struct gj_given fader = {.kind = GJ_GIVEN_FADER, .number = json_number_value(position)};
    if (json_is_number(position) ||
        (json_is_string(position) && gj_text_number(json_string_value(position), &fader.number)))
        return fader;
    return (struct gj_given){.kind = GJ_GIVEN_OTHER,
                             .text = "an object other than {\"fader\": 0 to 1}"};
}

static struct gj_given given_of(const json_t *value)
{
    if (json_is_string(value))
        return (struct gj_given){.kind = GJ_GIVEN_TEXT, .text = json_string_value(value)};
    if (json_is_number(value))
        return (struct gj_given){.kind = GJ_GIVEN_NUMBER, .number = json_number_value(value)};
    if (json_is_boolean(value))
        return (struct gj_given){.kind = GJ_GIVEN_SWITCH, .number = json_is_true(value)};
    if (json_is_object(value))
        return fader_of(value);
    return (struct gj_given){.kind = GJ_GIVEN_OTHER,
                             .text = json_is_null(value) ? "null" : "a list"};
}

bool gj_values_apply(struct gj_values *values, const json_t *change, double rate,
                     struct gj_error *error)
{
    if (!json_is_object(change))
        return gj_fail(error, "values must be an object of names and values");
    struct gj_assignment *assignments = calloc(json_object_size(change) + 1, sizeof *assignments);
    if (!assignments)
        return gj_fail(error, "out of memory");
    size_t count = 0;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)change, name, value)
        assignments[count++] = (struct gj_assignment){name, given_of(value)};
    const bool applied = gj_values_assign(values, assignments, count, rate, error);
    free(assignments);
    return applied;
}

bool gj_values_apply_stored(struct gj_values *values, const json_t *change, double rate,
                            struct gj_error *error)
{
    const bool round = values->round;
    values->round = true;
    const bool applied = gj_values_apply(values, change, rate, error);
    values->round = round;
    return applied;
}

bool gj_values_add_named(json_t *to, const struct gj_values *values, const char *key, double rate,
                         struct gj_error *error)
{
    struct gj_target target;
    if (!gj_target_find(key, &target, error))
        return false;
    struct gj_values viewed = *values;
    char name[64];
    if (target.filter == GJ_RUNNING_FILTER) {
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

static void name_target(char *name, size_t size, int filter, const struct gj_parameter *parameter)
{
    if (filter == GJ_RUNNING_FILTER)
        snprintf(name, size, "%s", parameter->name);
    else
        snprintf(name, size, "%s.%s", gj_filters[filter]->name, parameter->name);
}

json_t *gj_change_canonical(const json_t *change, double rate, struct gj_error *error)
{
    struct gj_values values = gj_values_default();
    if (!gj_values_apply_stored(&values, change, rate, error))
        return NULL;
    json_t *all = json_object(), *canonical = json_object();
    gj_values_collect(all, &values, NULL, 0);
    const char *key;
    json_t *given;
    json_object_foreach ((json_t *)change, key, given) {
        struct gj_target target;
        if (!gj_target_find(key, &target, error))
            continue;
        if (target.parameter->tunable && target.filter == GJ_RUNNING_FILTER)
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
    struct gj_target target;
    if (!gj_target_find(name, &target, error))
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
