#include "daemon/config/overrides.h"

#include "daemon/audio/builder.h"
#include "protocol/control/presets.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool overrides_tune(const struct options *options, int rate, struct state *state,
                    struct gj_error *error)
{
    struct gj_values values = state->values;
    if (options->preset && !gj_preset_load(&values, state->presets, options->preset, rate, error))
        return gj_fail(error, "--preset: %s", error->text);
    if (!gj_values_apply_texts(&values, options->assignments, options->n_assignments, rate, error))
        return gj_fail(error, "--set: %s", error->text);

    struct gj_settings settings = gj_values_settings(&values);
    struct gj_tuning *tuning = values_tuning(&values, settings.filter);
    if (strcmp(tuning->weights, values_tuning(&state->values, settings.filter)->weights) != 0 &&
        !builder_shape_to_weights(options->state_dir, &settings, error))
        return false;
    *tuning = settings.tuning;
    state->values = values;
    return true;
}

json_t *overrides_lambdas(const struct options *options, const struct state *state)
{
    const char *lambda = gj_parameters[GJ_PARAMETER_LAMBDA].name;
    json_t *given = json_object(), *lambdas = json_object();
    struct gj_error checked_before;
    for (size_t i = 0; i < options->n_assignments; i++)
        gj_change_add_text(given, options->assignments[i], &checked_before);

    const char *name;
    json_t *value;
    json_object_foreach (given, name, value) {
        char own[GJ_NAME_SIZE];
        const char *dot = strchr(name, '.');
        snprintf(own, sizeof own, "%s.%s", state->values.globals.filter->name, lambda);
        if (strcasecmp(dot ? dot + 1 : name, lambda) == 0)
            json_object_set(lambdas, dot ? name : own, value);
    }
    json_decref(given);
    if (json_object_size(lambdas) > 0)
        return lambdas;
    json_decref(lambdas);
    return NULL;
}

bool overrides_follow_file(const struct options *options, enum wiring_side side,
                           struct state *state)
{
    const struct port_list *ports = &options->configured.sides[side];
    if (port_list_equal(ports, &state->configured.sides[side]))
        return false;
    state->wiring.sides[side] = state->configured.sides[side] = *ports;
    return true;
}

void overrides_wire(const struct options *options, struct state *state)
{
    const bool given[N_WIRING_SIDES] = {options->inputs_given,
                                        options->wiring.sides[WIRING_OUTPUTS].count > 0};
    for (int side = 0; side < N_WIRING_SIDES; side++) {
        overrides_follow_file(options, side, state);
        if (given[side])
            state->wiring.sides[side] = options->wiring.sides[side];
    }
}
