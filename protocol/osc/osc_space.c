#include "protocol/osc/osc_space.h"

#include "dsp/parameters/range.h"
#include "protocol/control/commands.h"
#include "protocol/control/text.h"
#include "protocol/osc/osc_pattern.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

// A meter that has not moved for this long must not pass for a live one.
#define READING_LIFE_S 2.0

static const struct {
    const char *name;
    enum gj_osc_kind kind;
    const char *help;
} actions[] = {
    {"presets", GJ_OSC_PRESETS, "The names of the presets."},
    {"talking", GJ_OSC_TALKING, "1 from a sentence's start to its end."},
    {"checks", GJ_OSC_CHECKS, "How many things are wrong with the set-up, and their ids."},
    {"health", GJ_OSC_HEALTH, "The worst finding's severity and text, or good."},
    {"preset", GJ_OSC_PRESET_LOAD, "The same as preset/load."},
    {"preset/load", GJ_OSC_PRESET_LOAD, "The loaded preset. Loads one, by its name or its index."},
    {"preset/modified", GJ_OSC_PRESET_MODIFIED, "The values differ from the loaded preset's."},
    {"preset/save", GJ_OSC_PRESET_SAVE, "Saves the present values under this name."},
    {"preset/delete", GJ_OSC_PRESET_DELETE, "Deletes the preset of this name."},
    {"reset", GJ_OSC_RESET, "Makes the filter and the calibration start afresh."},
    {"aim", GJ_OSC_AIM, "Listens for three seconds, and turns the beam to the voice."},
    {"lock", GJ_OSC_LOCK, "Narrows the beam to whoever just spoke, for a minute at most."},
    {"free", GJ_OSC_FREE, "Ends the lock, and brings back the beam as it was."},
    {"subscribe", GJ_OSC_SUBSCRIBE, "Sends changes and meters to this port for a minute."},
    {"unsubscribe", GJ_OSC_UNSUBSCRIBE, "Stops sending to this port."},
};

static void add(struct gj_osc_space *space, const char *folder, const char *name,
                struct gj_osc_node node)
{
    const char *root = space->root;
    snprintf(node.address, sizeof node.address, "%s/%s%s", root, folder, name);
    space->nodes[space->n_nodes++] = node;
}

void gj_osc_space_init(struct gj_osc_space *space, struct gj_control *control)
{
    *space = (struct gj_osc_space){.control = control};
    gj_osc_space_set_root(space, "");
}

void gj_osc_space_set_root(struct gj_osc_space *space, const char *root)
{
    snprintf(space->root, sizeof space->root, "%s", *root ? root : "/gjbeam");
    space->n_nodes = 0;
    for (size_t i = 0; i < gj_parameter_count; i++) {
        const struct gj_parameter *parameter = &gj_parameters[i];
        struct gj_osc_node node = {.help = parameter->help, .parameter = parameter};
        add(space, "", parameter->name, node);
        node.kind = parameter->type == GJ_CHOICE ? GJ_OSC_INDEX : GJ_OSC_FADER;
        if (parameter->type == GJ_CHOICE || gj_parameter_is_numeric(parameter))
            add(space, node.kind == GJ_OSC_INDEX ? "index/" : "fader/", parameter->name, node);
        node.kind = GJ_OSC_FADE;
        node.help = "Fades to a value, over so many seconds.";
        if (gj_parameter_is_numeric(parameter))
            add(space, "fade/", parameter->name, node);
    }
    for (size_t i = 0; i < GJ_METER_COUNT; i++) {
        const struct gj_meter *meter = &gj_meter_table[i];
        add(space, "meters/", meter->osc_name ? meter->osc_name : meter->name,
            (struct gj_osc_node){.kind = GJ_OSC_METER, .help = meter->help, .meter = meter});
    }
    for (size_t i = 0; i < sizeof actions / sizeof actions[0]; i++)
        add(space, "", actions[i].name,
            (struct gj_osc_node){.kind = actions[i].kind, .help = actions[i].help});
}

void gj_osc_space_keep_reading(struct gj_osc_space *space, const struct gj_meter_reading *reading)
{
    space->reading = *reading;
    space->reading_expires_s = space->control->observer.now_s() + READING_LIFE_S;
}

static void refuse_unknown(const struct gj_osc_space *space, const char *address,
                           struct gj_error *error)
{
    // The root is left out, or it would make every address seem close.
    const size_t root = strlen(space->root) + 1;
    if (strncasecmp(address, space->root, root - 1) != 0 || address[root - 1] != '/') {
        gj_fail(error, "unknown address: all of them start with %s/", space->root);
        return;
    }
    struct gj_suggestion suggestion = {.typed = address + root};
    for (size_t i = 0; i < space->n_nodes; i++)
        gj_suggestion_offer(&suggestion, space->nodes[i].address + root);
    gj_fail(error, "unknown address%s", suggestion.hint);
}

size_t gj_osc_space_match(const struct gj_osc_space *space, const char *address,
                          const struct gj_osc_node *matches[GJ_OSC_MAX_NODES],
                          struct gj_error *error)
{
    const bool is_pattern = gj_osc_is_pattern(address);
    size_t n_matches = 0;
    for (size_t i = 0; i < space->n_nodes && (is_pattern || n_matches == 0); i++) {
        const struct gj_osc_node *node = &space->nodes[i];
        if (is_pattern
                ? node->kind <= GJ_OSC_METER && gj_osc_pattern_matches(address, node->address)
                : strcasecmp(address, node->address) == 0)
            matches[n_matches++] = node;
    }
    if (n_matches == 0 && is_pattern)
        gj_fail(error, "the pattern matches no parameter and no meter");
    else if (n_matches == 0)
        refuse_unknown(space, address, error);
    return n_matches;
}

static json_t *read_parameter(const struct gj_control *control, const struct gj_osc_node *node,
                              struct gj_error *error)
{
    const struct gj_values *values = &control->values;
    if (!gj_parameter_check_applies(node->parameter, values->globals.filter, error))
        return NULL;
    if (node->kind == GJ_OSC_VALUE)
        return json_pack("[o]", gj_values_get(values, node->parameter, control->rate));
    const double number = gj_values_number(values, node->parameter, control->rate);
    if (node->kind == GJ_OSC_INDEX)
        return json_pack("[i]", (int)number);
    const struct gj_range range =
        gj_range_of(node->parameter, values->globals.filter,
                    gj_values_filter_rate(values, control->rate), values->round);
    return json_pack("[f]", gj_range_position_of(&range, number));
}

static bool is_live(const struct gj_osc_space *space)
{
    return space->control->observer.now_s() < space->reading_expires_s;
}

static json_t *read_meter(const struct gj_osc_space *space, const struct gj_meter *meter,
                          struct gj_error *error)
{
    const bool live = is_live(space);
    if (!live || !gj_meter_is_known(meter, &space->reading)) {
        gj_fail(error, "%s", live ? meter->why_unknown : "no audio is running");
        return NULL;
    }
    return gj_meter_values(meter, &space->reading);
}

static void append_each(json_t *arguments, const json_t *entries, const char *member)
{
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry)
        json_array_append(arguments, json_object_get(entry, member));
}

json_t *gj_osc_space_preset_names(const struct gj_osc_space *space)
{
    json_t *list = gj_control_presets(space->control), *names = json_array();
    append_each(names, json_object_get(list, "presets"), "name");
    json_decref(list);
    return names;
}

static json_t *read_loaded_preset(struct gj_control *control, enum gj_osc_kind kind)
{
    json_t *list = gj_control_presets(control);
    json_t *arguments = kind == GJ_OSC_PRESET_LOAD
                            ? json_pack("[s]", gj_params_text(list, "loaded"))
                            : json_pack("[O]", json_object_get(list, "modified"));
    json_decref(list);
    return arguments;
}

static json_t *read_checks(const struct gj_provider *provider, enum gj_osc_kind kind)
{
    json_t *status = provider->status(provider->context), *arguments;
    const json_t *checks = json_object_get(status, "checks"), *worst = json_array_get(checks, 0);
    if (kind == GJ_OSC_HEALTH) {
        arguments = json_pack("[ss]", worst ? gj_params_text(worst, "severity") : "good",
                              gj_params_text(worst, "text"));
    } else {
        arguments = json_pack("[i]", (int)json_array_size(checks));
        append_each(arguments, checks, "id");
    }
    json_decref(status);
    return arguments;
}

json_t *gj_osc_space_read(const struct gj_osc_space *space, const struct gj_osc_node *node,
                          struct gj_error *error)
{
    switch (node->kind) {
    case GJ_OSC_VALUE:
    case GJ_OSC_FADER:
    case GJ_OSC_INDEX:
        return read_parameter(space->control, node, error);
    case GJ_OSC_METER:
        return read_meter(space, node->meter, error);
    case GJ_OSC_PRESETS:
        return gj_osc_space_preset_names(space);
    case GJ_OSC_TALKING:
        return json_pack("[b]", is_live(space) && space->reading.talking);
    case GJ_OSC_CHECKS:
    case GJ_OSC_HEALTH:
        return read_checks(&space->control->provider, node->kind);
    case GJ_OSC_PRESET_MODIFIED:
    case GJ_OSC_PRESET_LOAD:
        return read_loaded_preset(space->control, node->kind);
    default:
        gj_fail(error, "it has no value");
        return NULL;
    }
}
