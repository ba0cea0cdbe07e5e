#include "daemon/config/overrides.h"

#include "daemon/audio/builder.h"
#include "protocol/control/presets.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool overrides_tune(const struct options *options, int rate, const struct gj_geometry *geometry,
                    struct state *state, struct gj_error *error)
{
    struct gj_values values = state->values;
    values.round = geometry->count > 2 && gj_geometry_extent(geometry).round;
    if (options->preset && !gj_preset_load(&values, state->presets, options->preset, rate, error))
        return gj_fail(error, "--preset: %s", error->text);
    if (!gj_values_apply_texts(&values, options->assignments, options->n_assignments, rate, error))
        return gj_fail(error, "--set: %s", error->text);

    struct gj_settings settings = gj_values_settings(&values);
    struct gj_tuning *tuning = gj_values_tuning(&values);
    if (strcmp(tuning->weights, state->values.tunings[gj_values_filter(&values)].weights) != 0 &&
        !builder_shape_to_weights(options->state_dir, &settings, error))
        return false;
    *tuning = settings.tuning;
    state->values = values;
    if (options->preset)
        state_set_loaded_preset(state, options->preset);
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

void overrides_follow_file(const struct options *options, struct state *state, struct picks *picks)
{
    const struct wiring *file = &options->configured;
    for (int side = 0; side < N_WIRING_SIDES; side++) {
        if (port_list_equal(&file->sides[side], &state->configured.sides[side]))
            continue;
        state->wiring.sides[side] = file->sides[side];
        picks_add_side(picks, side);
    }
    if (strcmp(file->array, state->configured.array) != 0)
        memcpy(state->wiring.array, file->array, sizeof file->array);
    if (file->fallback != state->configured.fallback)
        state->wiring.fallback = file->fallback;
    if (file->microphone != state->configured.microphone)
        state->wiring.microphone = file->microphone;
    state->configured = *file;
}

void overrides_wire(const struct options *options, struct state *state)
{
    const struct wiring before = state->wiring;
    overrides_follow_file(options, state, &(struct picks){0});
    if (options->array_given)
        memcpy(state->wiring.array, options->wiring.array, sizeof before.array);
    if (strcmp(state->wiring.array, before.array) != 0)
        state->calibration.talker_established = false;
    for (int side = 0; side < N_WIRING_SIDES; side++)
        if (options->side_given[side])
            state->wiring.sides[side] = options->wiring.sides[side];
    if (options->fallback_given)
        state->wiring.fallback = options->wiring.fallback;
    if (options->microphone_given)
        state->wiring.microphone = options->wiring.microphone;
}
