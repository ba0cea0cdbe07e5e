#include "daemon/state/state.h"

#include "protocol/stored/files.h"

#include <math.h>

// The daemon saves memory as a time, so the rate matters only to a lambda that was typed in.
static const double typed_lambda_rate = 48000;

static json_t *write_settings(const struct state *state)
{
    return gj_values_to_json(&state->values);
}

static bool read_settings(const json_t *json, struct state *state, struct gj_error *error)
{
    struct gj_values values = gj_values_default();
    if (!gj_values_apply_stored(&values, json, typed_lambda_rate, error))
        return false;
    state->values = values;
    return true;
}

static json_t *write_sides(const struct wiring *wiring)
{
    json_t *json = json_pack("{sb ss sb}", "microphone", wiring->microphone, "array", wiring->array,
                             "fallback", wiring->fallback);
    for (int side = 0; side < N_WIRING_SIDES; side++)
        json_object_set_new(json, wiring_side_names[side], port_list_to_json(&wiring->sides[side]));
    return json;
}

// For a member that not every file has.
static bool read_optional_ports(const json_t *names, enum wiring_side side, struct port_list *list,
                                struct gj_error *error)
{
    list->count = 0;
    return !names || port_list_from_json(list, side, names, error);
}

static bool read_sides(const json_t *json, struct wiring *wiring, struct gj_error *error)
{
    wiring->microphone = json_is_true(json_object_get(json, "microphone"));
    wiring->fallback = json_is_true(json_object_get(json, "fallback"));
    const char *array = json_string_value(json_object_get(json, "array"));
    if (array && !wiring_set_array(wiring, array, error))
        return false;
    for (enum wiring_side side = 0; side < N_WIRING_SIDES; side++) {
        const json_t *names = json_object_get(json, wiring_side_names[side]);
        if (side == WIRING_SPEAKERS
                ? !read_optional_ports(names, side, &wiring->sides[side], error)
                : !port_list_from_json(&wiring->sides[side], side, names, error))
            return false;
    }
    return true;
}

static json_t *write_wiring(const struct state *state)
{
    json_t *json = write_sides(&state->wiring);
    json_object_set_new(json, "configured", write_sides(&state->configured));
    json_object_set_new(json, "chosen", port_list_to_json(&state->chosen.inputs));
    json_object_set_new(json, "favourite", port_list_to_json(&state->chosen.favourite));
    json_object_set_new(json, "favourite_by_user", json_boolean(state->chosen.by_user));
    return json;
}

static bool read_wiring(const json_t *json, struct state *state, struct gj_error *error)
{
    struct wiring wiring = {0}, configured = {0};
    struct choice chosen = {.by_user = json_is_true(json_object_get(json, "favourite_by_user"))};
    if (!read_sides(json, &wiring, error) ||
        !read_sides(json_object_get(json, "configured"), &configured, error) ||
        !read_optional_ports(json_object_get(json, "chosen"), WIRING_INPUTS, &chosen.inputs,
                             error) ||
        !read_optional_ports(json_object_get(json, "favourite"), WIRING_INPUTS, &chosen.favourite,
                             error))
        return false;
    state->wiring = wiring;
    state->configured = configured;
    state->chosen = chosen;
    return true;
}

static json_t *write_presets(const struct state *state)
{
    return json_incref(state->presets);
}

static bool read_presets(const json_t *json, struct state *state, struct gj_error *error)
{
    if (!gj_presets_check(json, error))
        return false;
    json_decref(state->presets);
    state->presets = json_deep_copy(json);
    return true;
}

static json_t *write_leak(const float *leak)
{
    json_t *json = json_array();
    for (int i = 0; i < GJ_CALIBRATION_POINTS; i++)
        json_array_append_new(
            json, json_real(isfinite(leak[i]) ? round((double)leak[i] * 1e5) / 1e5 : 0));
    return json;
}

static bool read_leak(const json_t *json, float *leak)
{
    bool good = json_array_size(json) == GJ_CALIBRATION_POINTS;
    for (int i = 0; i < GJ_CALIBRATION_POINTS && good; i++) {
        const json_t *value = json_array_get(json, i);
        good = json_is_number(value);
        leak[i] = (float)fmax(-1, fmin(1, json_number_value(value)));
    }
    return good;
}

static json_t *write_calibration(const struct state *state)
{
    const struct gj_calibration *calibration = &state->calibration;
    return json_pack("{sb sb so sf so so}", "reversed", calibration->reversed, "talker_established",
                     calibration->talker_established, "inputs",
                     port_list_to_json(&state->calibrated), "spacing_cm",
                     round(calibration->spacing_cm * 100.0) / 100, "leak_re",
                     write_leak(calibration->leak_re), "leak_im", write_leak(calibration->leak_im));
}

static bool read_calibration(const json_t *json, struct state *state, struct gj_error *error)
{
    const json_t *reversed = json_object_get(json, "reversed");
    const json_t *spacing = json_object_get(json, "spacing_cm");
    const double spacing_cm = json_is_number(spacing) ? json_number_value(spacing) : -1;
    struct gj_calibration calibration = {
        .reversed = json_is_true(reversed),
        .talker_established = json_is_true(json_object_get(json, "talker_established"))};
    struct port_list inputs;
    if (!json_is_boolean(reversed) || spacing_cm < 0 || spacing_cm > GJ_MAX_SPACING_CM ||
        !read_leak(json_object_get(json, "leak_re"), calibration.leak_re) ||
        !read_leak(json_object_get(json, "leak_im"), calibration.leak_im) ||
        !read_optional_ports(json_object_get(json, "inputs"), WIRING_INPUTS, &inputs, error))
        return gj_fail(error, "a value is missing or out of range");
    calibration.spacing_cm = (float)spacing_cm;
    state->calibration = calibration;
    state->calibrated = inputs;
    return true;
}

// Each reader takes every version up to its own. Raise one when an older release would misread the
// file. Version 2 of the wiring has one to eight inputs, the array, the fallback and the favourite.
static const struct {
    const char *file_name;
    const char *member; // the object beside "version"
    int version;
    json_t *(*write)(const struct state *state);
    bool (*read)(const json_t *json, struct state *state, struct gj_error *error);
} parts[N_STATE_PARTS] = {
    [STATE_SETTINGS] = {"settings.json", "settings", 1, write_settings, read_settings},
    [STATE_WIRING] = {"wiring.json", "wiring", 2, write_wiring, read_wiring},
    [STATE_PRESETS] = {"presets.json", "presets", 1, write_presets, read_presets},
    [STATE_CALIBRATION] = {"calibration.json", "calibration", 1, write_calibration,
                           read_calibration},
};

void state_init(struct state *state)
{
    *state = (struct state){.values = gj_values_default(), .presets = json_object()};
}

void state_release(struct state *state)
{
    json_decref(state->presets);
    state->presets = NULL;
}

void state_set_loaded_preset(struct state *state, const char *name)
{
    struct gj_error ignored;
    if (!name || !gj_preset_name(state->loaded_preset, name, &ignored))
        state->loaded_preset[0] = '\0';
}

const char *state_file_name(enum state_part part)
{
    return parts[part].file_name;
}

static enum state_verdict read_file(const json_t *file, enum state_part part, struct state *state,
                                    struct gj_error *error)
{
    const double version = json_number_value(json_object_get(file, "version"));
    const json_t *contents = json_object_get(file, parts[part].member);
    if (version > parts[part].version) {
        gj_fail(error, "it has version %g, and this release knows only %d", version,
                parts[part].version);
        return STATE_NEWER;
    }
    if (version < 1 || version != floor(version) || !json_is_object(contents)) {
        gj_fail(error, "it lacks its \"version\" or its \"%s\"", parts[part].member);
        return STATE_DAMAGED;
    }
    return parts[part].read(contents, state, error) ? STATE_GOOD : STATE_DAMAGED;
}

enum state_verdict state_parse(const char *text, size_t size, enum state_part part,
                               struct state *state, struct gj_error *error)
{
    const size_t mark = gj_file_mark_size(text, size);
    json_error_t syntax;
    json_t *file = json_loadb(text + mark, size - mark, 0, &syntax);
    if (!file) {
        gj_fail(error, "line %d: %s", syntax.line, syntax.text);
        return STATE_DAMAGED;
    }
    const enum state_verdict verdict = read_file(file, part, state, error);
    if (part == STATE_SETTINGS && verdict == STATE_GOOD)
        state_set_loaded_preset(state, json_string_value(json_object_get(file, "preset")));
    json_decref(file);
    return verdict;
}

char *state_format(const struct state *state, enum state_part part)
{
    json_t *file = json_pack("{si so}", "version", parts[part].version, parts[part].member,
                             parts[part].write(state));
    if (part == STATE_SETTINGS && state->loaded_preset[0])
        json_object_set_new(file, "preset", json_string(state->loaded_preset));
    // Settings must come back to the last bit; the calibration is rounded already.
    const size_t precision = part == STATE_CALIBRATION ? JSON_REAL_PRECISION(6) : 0;
    char *text = json_dumps(file, JSON_INDENT(2) | precision);
    json_decref(file);
    return text;
}
