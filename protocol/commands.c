#include "protocol/commands.h"

#include "protocol/describe.h"
#include "protocol/presets.h"
#include "protocol/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OUTPUTS = 16, MAX_PORT_NAME = 319 };

static const char *text_member(const json_t *params, const char *name)
{
    const char *text = json_string_value(json_object_get(params, name));
    return text ? text : "";
}

// Takes over `result`, and refuses if there is none.
static void answer_or_refuse(struct gj_reply *reply, json_t *result, const struct gj_error *error)
{
    if (result)
        gj_reply_result(reply, result);
    else
        gj_reply_invalid(reply, error->text);
}

static void announce(struct gj_reply *reply, json_t *result)
{
    const struct gj_control_observer *observer = &reply->control->observer;
    observer->host_changed(observer->context);
    gj_reply_result(reply, json_incref(result));
}

// The reply to hand to the host for a call that changes its status or its lists.
static struct gj_reply *announced(struct gj_reply *reply)
{
    reply->then = announce;
    return reply;
}

// Values

static bool add_value(json_t *values, const struct gj_control *control, const json_t *name,
                      struct gj_error *error)
{
    if (!json_is_string(name))
        return gj_fail(error, "names must be a list of parameters");
    const struct gj_parameter *parameter = gj_parameter_find(json_string_value(name), error);
    if (!parameter || !gj_parameter_check_applies(parameter, control->values.globals.filter, error))
        return false;
    json_object_set_new(values, parameter->name,
                        gj_values_get(&control->values, parameter, control->rate));
    return true;
}

static void get(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const json_t *names = json_object_get(params, "names");
    if (!names) {
        gj_reply_result(reply, gj_values_current(&control->values, control->rate));
        return;
    }
    struct gj_error error;
    json_t *values = json_object();
    bool valid = json_is_array(names) || gj_fail(&error, "names must be a list of parameters");
    for (size_t i = 0; valid && i < json_array_size(names); i++)
        valid = add_value(values, control, json_array_get(names, i), &error);
    answer_or_refuse(reply, valid ? json_incref(values) : NULL, &error);
    json_decref(values);
}

static void set(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)control;
    gj_reply_commit(reply, params, true);
}

static void set_quietly(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)control;
    gj_reply_commit(reply, params, false);
}

// A fader on `taps` asks for new filters faster than they can be built.
static bool set_is_undone(const struct gj_control *control, const json_t *params,
                          const json_t *next)
{
    if (json_object_size(params) != 1 || json_object_size(next) != 1 ||
        !json_object_get(next, json_object_iter_key(json_object_iter((json_t *)params))))
        return false;
    struct gj_values values = control->values;
    struct gj_error ignored;
    return gj_values_apply(&values, params, control->rate, &ignored) &&
           gj_values_apply(&values, next, control->rate, &ignored);
}

static void wait_for_turn(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)control;
    (void)params;
    gj_reply_result(reply, NULL);
}

json_t *gj_control_describe(struct gj_control *control)
{
    json_t *weights = control->host.weights(control->host.context);
    json_t *description = gj_describe(&control->values, control->rate, weights);
    json_decref(weights);
    return description;
}

static void describe(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    gj_reply_result(reply, gj_control_describe(control));
}

// The engine, the ports and the token

static void reset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    control->host.reset(control->host.context, reply);
}

static void aimed(struct gj_reply *reply, json_t *change)
{
    gj_reply_become(reply, &gj_commands[GJ_COMMAND_SET], json_incref(change));
}

static void aim(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    reply->then = aimed;
    control->host.aim(control->host.context, reply);
}

static bool are_port_names(const json_t *ports, size_t least_length)
{
    size_t i;
    json_t *port;
    json_array_foreach (ports, i, port)
        if (!json_is_string(port) || json_string_length(port) < least_length ||
            json_string_length(port) > MAX_PORT_NAME || !gj_text_printable(json_string_value(port)))
            return false;
    return json_is_array(ports);
}

static bool check_wiring(const json_t *inputs, const json_t *outputs, struct gj_error *error)
{
    if (!inputs && !outputs)
        return gj_fail(error, "give inputs, outputs or both");
    const size_t n_inputs = json_array_size(inputs);
    if (inputs && (!are_port_names(inputs, 0) || (n_inputs != 0 && n_inputs != 2)))
        return gj_fail(error, "inputs must be a list of two port names, or an empty list");
    if (outputs && (!are_port_names(outputs, 1) || json_array_size(outputs) > MAX_OUTPUTS))
        return gj_fail(error, "outputs must be a list of up to %d port names", MAX_OUTPUTS);
    return true;
}

static void wire(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const json_t *inputs = json_object_get(params, "inputs");
    const json_t *outputs = json_object_get(params, "outputs");
    struct gj_error error;
    if (check_wiring(inputs, outputs, &error))
        control->host.wire(control->host.context, inputs, outputs, announced(reply));
    else
        gj_reply_invalid(reply, error.text);
}

static void revoked(struct gj_reply *reply, json_t *result)
{
    (void)result;
    gj_control_set_token(reply->control, &reply->control->proposed_token);
    gj_reply_result(reply, NULL);
}

static void revoke_token(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    struct gj_error error;
    if (!gj_token_make(&control->proposed_token, &error)) {
        gj_reply_refuse(reply, error.text);
        return;
    }
    reply->then = revoked;
    control->host.save_token(control->host.context, &control->proposed_token, reply);
}

// Presets

json_t *gj_control_presets(struct gj_control *control)
{
    json_t *saved = control->host.saved_presets(control->host.context);
    json_t *list = json_pack("{so}", "presets", gj_presets_list(saved));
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
    json_t *saved = control->host.saved_presets(control->host.context);
    json_t *change = gj_preset_find(saved, text_member(params, "name"), &error);
    json_decref(saved);
    if (!change)
        gj_reply_invalid(reply, error.text);
    return change;
}

static void load_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    json_t *change = find_preset(control, params, reply);
    if (change)
        gj_reply_commit(reply, change, true);
    json_decref(change);
}

static void export_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    json_t *change = find_preset(control, params, reply);
    if (!change)
        return;
    char name[GJ_PRESET_NAME_SIZE];
    gj_text_trim(name, sizeof name, text_member(params, "name"));
    char *text = gj_preset_export(name, change);
    gj_reply_result(reply, json_pack("{ss ss?}", "name", name, "text", text));
    free(text);
    json_decref(change);
}

static void preset_stored(struct gj_reply *reply, json_t *result)
{
    (void)result;
    announce(reply, reply->call.params);
}

// Deletes the preset if `change` is NULL.
static void store_preset(struct gj_control *control, const char *name, json_t *change, bool replace,
                         struct gj_reply *reply)
{
    struct gj_error error;
    char clean[GJ_PRESET_NAME_SIZE];
    json_t *saved = control->host.saved_presets(control->host.context);
    const bool allowed = gj_preset_name(clean, name, &error) &&
                         (replace || !gj_presets_has(saved, clean) ||
                          gj_fail(&error, "there is a preset '%s' already", clean));
    json_t *edited = allowed ? gj_presets_edit(saved, clean, change, &error) : NULL;
    json_decref(saved);
    if (!edited) {
        gj_reply_invalid(reply, error.text);
        return;
    }
    // The params have been read, and their place now keeps the result.
    json_decref(reply->call.params);
    reply->call.params = json_pack("{ss}", "name", clean);
    reply->then = preset_stored;
    control->host.save_presets(control->host.context, edited, reply);
    json_decref(edited);
}

static void save_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    json_t *change = gj_preset_capture(&control->values);
    store_preset(control, text_member(params, "name"), change, true, reply);
    json_decref(change);
}

static void delete_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    store_preset(control, text_member(params, "name"), NULL, true, reply);
}

static void import_preset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    struct gj_error error;
    char name_in_file[GJ_PRESET_NAME_SIZE];
    const char *text = text_member(params, "text"), *name = text_member(params, "name");
    json_t *change = gj_preset_import(text, strlen(text), control->rate, name_in_file, &error);
    if (!change)
        gj_reply_invalid(reply, error.text);
    else if (!*name && !*name_in_file)
        gj_reply_invalid(reply, "the file holds no name for the preset: give one");
    else
        store_preset(control, *name ? name : name_in_file, change,
                     json_is_true(json_object_get(params, "replace")), reply);
    json_decref(change);
}

// Recordings

json_t *gj_control_recordings(struct gj_control *control)
{
    return control->host.recordings(control->host.context);
}

static void list_recordings(struct gj_control *control, const json_t *params,
                            struct gj_reply *reply)
{
    (void)params;
    gj_reply_result(reply, gj_control_recordings(control));
}

static void start_recording(struct gj_control *control, const json_t *params,
                            struct gj_reply *reply)
{
    const json_t *seconds = json_object_get(params, "seconds");
    if (seconds && json_number_value(seconds) <= 0)
        gj_reply_invalid(reply, "seconds must be a number above 0");
    else
        control->host.start_recording(control->host.context, json_number_value(seconds),
                                      announced(reply));
}

static void stop_recording(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    control->host.stop_recording(control->host.context, announced(reply));
}

// Only a name from the host's own list gets through, so none can be a path. NULL, with the reply
// refused, for any other.
static const char *find_recording(struct gj_control *control, const json_t *params,
                                  struct gj_reply *reply)
{
    const char *name = text_member(params, "name");
    json_t *list = gj_control_recordings(control);
    bool found = false;
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(list, "recordings"), i, entry)
        found = found || strcmp(text_member(entry, "name"), name) == 0;
    json_decref(list);
    if (found)
        return name;
    struct gj_error error;
    gj_fail(&error, "there is no recording '%.100s'", name);
    gj_reply_invalid(reply, error.text);
    return NULL;
}

static void delete_recording(struct gj_control *control, const json_t *params,
                             struct gj_reply *reply)
{
    const char *name = find_recording(control, params, reply);
    if (name)
        control->host.delete_recording(control->host.context, name, announced(reply));
}

static void open_recording(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const char *name = find_recording(control, params, reply);
    if (name)
        control->host.open_recording(control->host.context, name, reply);
}

static void issue_ticket(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const char *name = find_recording(control, params, reply);
    if (!name)
        return;
    struct gj_error error;
    const struct gj_ticket *ticket =
        gj_tickets_issue(&control->tickets, name, control->observer.now_s(), &error);
    if (ticket)
        gj_reply_result(reply, json_pack("{ss+ si}", "path", "/download/", ticket->secret.text,
                                         "expires_s", GJ_TICKET_LIFE_S));
    else
        gj_reply_refuse(reply, error.text);
}

#define ROW(id, text, allowed, order, function) \
    [GJ_COMMAND_##id] = {(text), (allowed), GJ_TURN_##order, (function), NULL}

const struct gj_command gj_commands[GJ_COMMANDS] = {
    ROW(GET, "get", " names ", READS, get),
    ROW(SET, "set", NULL, WRITES, set),
    ROW(DESCRIBE, "describe", "", READS, describe),
    ROW(RESET, "reset", "", READS, reset),
    ROW(AIM, "aim", "", READS, aim),
    ROW(WIRE, "wire", " inputs outputs ", NONE, wire),
    ROW(REVOKE, "revoke", "", WRITES, revoke_token),
    ROW(PRESETS_LIST, "presets.list", "", READS, list_presets),
    ROW(PRESETS_LOAD, "presets.load", " name ", WRITES, load_preset),
    ROW(PRESETS_SAVE, "presets.save", " name ", WRITES, save_preset),
    ROW(PRESETS_DELETE, "presets.delete", " name ", WRITES, delete_preset),
    ROW(PRESETS_EXPORT, "presets.export", " name ", READS, export_preset),
    ROW(PRESETS_IMPORT, "presets.import", " text name replace ", WRITES, import_preset),
    ROW(RECORDINGS_LIST, "recordings.list", "", NONE, list_recordings),
    ROW(RECORDINGS_START, "recordings.start", " seconds ", NONE, start_recording),
    ROW(RECORDINGS_STOP, "recordings.stop", "", NONE, stop_recording),
    ROW(RECORDINGS_DELETE, "recordings.delete", " name ", NONE, delete_recording),
    ROW(RECORDINGS_TICKET, "recordings.ticket", " name ", NONE, issue_ticket),
    [GJ_COMMAND_SET_QUIETLY] = {"set", NULL, GJ_TURN_WRITES, set_quietly, set_is_undone},
    ROW(WAIT, "wait", "", READS, wait_for_turn),
    ROW(RECORDINGS_OPEN, "recordings.open", " name ", NONE, open_recording),
};
