#include "protocol/control/commands.h"

#include "protocol/control/presets.h"
#include "protocol/control/text.h"

#include <stdlib.h>
#include <string.h>

json_t *gj_control_presets(struct gj_control *control)
{
    json_t *saved = control->provider.saved_presets(control->provider.context);
    json_t *entry =
        gj_presets_entry(saved, control->provider.loaded_preset(control->provider.context));
    const char *loaded = json_string_value(json_object_get(entry, "name"));
    const bool modified = loaded && !gj_preset_fits(saved, loaded, &control->values, control->rate);
    json_t *list = json_pack("{so ss? sb}", "presets", gj_presets_list(saved), "loaded", loaded,
                             "modified", modified);
    json_decref(entry);
    json_decref(saved);
    return list;
}

static void list_presets(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    gj_reply_result(reply, gj_control_presets(control));
}

// NULL, with the reply refused, if there is none.
static json_t *find_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    struct gj_error error;
    json_t *saved = control->provider.saved_presets(control->provider.context);
    json_t *change = gj_preset_find(saved, gj_params_text(params, "name"), &error);
    json_decref(saved);
    if (!change)
        gj_reply_invalid(reply, error.text);
    return change;
}

static void load_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    json_t *change = find_preset(control, params, reply);
    if (change && gj_reply_propose_stored(reply, change)) {
        gj_text_trim(control->proposal.preset, GJ_PRESET_NAME_SIZE, gj_params_text(params, "name"));
        gj_reply_commit_proposal(reply, true);
    }
    json_decref(change);
}

static void export_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    json_t *change = find_preset(control, params, reply);
    if (!change)
        return;
    char name[GJ_PRESET_NAME_SIZE];
    gj_text_trim(name, sizeof name, gj_params_text(params, "name"));
    char *text = gj_preset_export(name, change);
    gj_reply_result(reply, json_pack("{ss ss?}", "name", name, "text", text));
    free(text);
    json_decref(change);
}

static void preset_stored(struct gj_reply *reply, json_t *result)
{
    (void)result;
    const struct gj_provider *provider = &reply->control->provider;
    const char *name = gj_params_text(reply->call.params, "name");
    if (reply->call.command == &gj_command_presets_save)
        provider->set_loaded_preset(provider->context, name);
    else if (reply->call.command == &gj_command_presets_delete &&
             gj_text_same_letters(name, provider->loaded_preset(provider->context)))
        provider->set_loaded_preset(provider->context, "");
    gj_reply_result(gj_reply_announced(reply), json_incref(reply->call.params));
}

// Deletes the preset if `change` is NULL.
static void store_preset(struct gj_control *control, const char *name, json_t *change, bool replace,
                         struct gj_reply *reply)
{
    struct gj_error error;
    char clean[GJ_PRESET_NAME_SIZE];
    json_t *saved = control->provider.saved_presets(control->provider.context);
    const bool named = gj_preset_name(clean, name, &error);
    json_t *taken = named ? gj_presets_entry(saved, clean) : NULL;
    json_t *edited = named ? gj_presets_edit(saved, clean, change, &error) : NULL;
    json_decref(saved);
    if (edited && taken && !replace) {
        gj_fail(&error, "there is a preset '%s' already", gj_params_text(taken, "name"));
        json_decref(edited);
        edited = NULL;
    }
    if (!edited) {
        gj_reply_invalid_with(reply, error.text, taken ? json_pack("{so}", "taken", taken) : NULL);
        return;
    }
    json_decref(taken);
    // The params have been read, and their place now keeps the result.
    json_decref(reply->call.params);
    reply->call.params = json_pack("{ss}", "name", clean);
    reply->then = preset_stored;
    control->provider.save_presets(control->provider.context, edited, reply);
    json_decref(edited);
}

static void save_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    json_t *change = gj_preset_capture(&control->values);
    store_preset(control, gj_params_text(params, "name"), change,
                 !json_is_false(json_object_get(params, "replace")), reply);
    json_decref(change);
}

static void delete_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    store_preset(control, gj_params_text(params, "name"), NULL, true, reply);
}

static void import_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    struct gj_error error;
    char name_in_file[GJ_PRESET_NAME_SIZE];
    const char *text = gj_params_text(params, "text"), *name = gj_params_text(params, "name");
    json_t *change = gj_preset_import(text, strlen(text), control->rate, name_in_file, &error);
    if (change && !*name)
        name = *name_in_file ? name_in_file : gj_params_text(params, "default_name");
    if (!change)
        gj_reply_invalid(reply, error.text);
    else if (!*name)
        gj_reply_invalid(reply, "the file holds no name for the preset: give one");
    else
        store_preset(control, name, change, json_is_true(json_object_get(params, "replace")),
                     reply);
    json_decref(change);
}

const struct gj_command gj_command_presets_list = {
    .name = "presets.list", .members = "", .turn = GJ_TURN_READS, .run = list_presets};

const struct gj_command gj_command_presets_load = {
    .name = "presets.load", .members = " name ", .turn = GJ_TURN_WRITES, .run = load_preset};

const struct gj_command gj_command_presets_save = {.name = "presets.save",
                                                   .members = " name replace ",
                                                   .turn = GJ_TURN_WRITES,
                                                   .run = save_preset};

const struct gj_command gj_command_presets_delete = {
    .name = "presets.delete", .members = " name ", .turn = GJ_TURN_WRITES, .run = delete_preset};

const struct gj_command gj_command_presets_export = {
    .name = "presets.export", .members = " name ", .turn = GJ_TURN_READS, .run = export_preset};

const struct gj_command gj_command_presets_import = {.name = "presets.import",
                                                     .members = " text name default_name replace ",
                                                     .turn = GJ_TURN_WRITES,
                                                     .run = import_preset};
