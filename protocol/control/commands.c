#include "protocol/control/commands.h"

#include "dsp/base/buffers.h"
#include "protocol/control/describe.h"
#include "protocol/control/lock.h"
#include "protocol/control/text.h"

enum { MAX_OUTPUTS = 16, MAX_PORT_NAME = 319 };

static bool add_value(json_t *values, const struct gj_control *control, const json_t *name,
                      struct gj_error *error)
{
    if (!json_is_string(name))
        return gj_fail(error, "names must be a list of parameters");
    return gj_values_add_named(values, &control->values, json_string_value(name), control->rate,
                               error);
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
    if (valid)
        gj_reply_result(reply, json_incref(values));
    else
        gj_reply_invalid(reply, error.text);
    json_decref(values);
}

static void set(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)control;
    if (gj_reply_propose(reply, params))
        gj_reply_commit_proposal(reply, true);
}

static void set_quietly(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)control;
    if (gj_reply_propose(reply, params))
        gj_reply_commit_proposal(reply, false);
}

// A bypass that was switched on otherwise is not the hold's to end.
static void hold(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const bool held = json_is_true(json_object_get(params, "bypass"));
    if (held ? control->values.globals.bypass : !control->values.bypass_is_held) {
        gj_reply_result(reply, NULL);
        return;
    }
    control->proposal = (struct gj_proposal){.values = control->values};
    control->proposal.values.globals.bypass = control->proposal.values.bypass_is_held = held;
    gj_reply_commit_proposal(reply, false);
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
    json_t *weights = control->provider.weights(control->provider.context);
    json_t *description = gj_describe(&control->values, control->rate, weights);
    json_decref(weights);
    json_object_set_new(description, "array_cm", gj_describe_array(&control->array));
    return description;
}

static void describe(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    gj_reply_result(reply, gj_control_describe(control));
}

static void reset(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    control->provider.reset(control->provider.context, reply);
}

static void aimed(struct gj_reply *reply, json_t *change)
{
    gj_reply_become(reply, &gj_command_set, json_incref(change));
}

static void aim(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    reply->then = aimed;
    control->provider.aim(control->provider.context, reply);
}

static bool is_port_name(const json_t *port)
{
    return json_string_length(port) > 0 && json_string_length(port) <= MAX_PORT_NAME &&
           gj_text_printable(json_string_value(port));
}

// One for each port, where "" is none and null leaves it alone.
static bool are_picks(const json_t *ports, size_t most)
{
    size_t i;
    json_t *port;
    json_array_foreach (ports, i, port)
        if (!is_port_name(port) && !json_is_null(port) &&
            !(json_is_string(port) && json_string_length(port) == 0))
            return false;
    return json_is_array(ports) && json_array_size(ports) <= most;
}

static bool are_inputs(const json_t *ports)
{
    return are_picks(ports, GJ_MOST_MICROPHONES);
}

static bool are_speakers(const json_t *ports)
{
    return are_picks(ports, 2);
}

static bool is_text(const json_t *value)
{
    return json_is_string(value);
}

static bool is_port_list(const json_t *ports)
{
    size_t i;
    json_t *port;
    json_array_foreach (ports, i, port)
        if (!is_port_name(port))
            return false;
    return json_is_array(ports) && json_array_size(ports) <= MAX_OUTPUTS;
}

static bool is_switch(const json_t *value)
{
    return json_is_boolean(value);
}

static bool check_wiring(const json_t *wiring, struct gj_error *error)
{
    static const struct {
        const char *name;
        bool (*fits)(const json_t *value);
        const char *shape;
    } members[] = {
        {"inputs", are_inputs, "a list of up to eight port names"},
        {"array", is_text, "a text, such as ring:4:6.5"},
        {"speakers", are_speakers, "a list of up to two port names"},
        {"outputs", is_port_list, "a list of up to 16 port names"},
        {"add_output", is_port_name, "a port's name"},
        {"remove_output", is_port_name, "a port's name"},
        {"microphone", is_switch, "true or false"},
        {"fallback", is_switch, "true or false"},
        {"must_exist", is_switch, "true or false"},
    };
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        const json_t *value = json_object_get(wiring, members[i].name);
        if (value && !members[i].fits(value))
            return gj_fail(error, "%s must be %s", members[i].name, members[i].shape);
    }
    return json_object_size(wiring) > (json_object_get(wiring, "must_exist") != NULL) ||
           gj_fail(error, "give inputs, array, speakers, outputs, microphone or fallback");
}

static void wire(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    struct gj_error error;
    if (!check_wiring(params, &error))
        gj_reply_invalid(reply, error.text);
    else
        control->provider.rewire(control->provider.context, params, gj_reply_announced(reply));
}

static void set_autostart(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const json_t *on = json_object_get(params, "on");
    if (!json_is_boolean(on))
        gj_reply_invalid(reply, "on must be true or false");
    else
        control->provider.set_autostart(control->provider.context, json_is_true(on),
                                        gj_reply_announced(reply));
}

static void set_scene(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    control->provider.set_scene(control->provider.context, gj_params_text(params, "name"),
                                gj_reply_announced(reply));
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
    control->provider.save_token(control->provider.context, &control->proposed_token, reply);
}

const struct gj_command gj_command_get = {
    .name = "get", .members = " names ", .turn = GJ_TURN_READS, .run = get};

const struct gj_command gj_command_set = {.name = "set", .turn = GJ_TURN_WRITES, .run = set};

const struct gj_command gj_command_describe = {
    .name = "describe", .members = "", .turn = GJ_TURN_READS, .run = describe};

const struct gj_command gj_command_reset = {
    .name = "reset", .members = "", .turn = GJ_TURN_READS, .run = reset};

const struct gj_command gj_command_aim = {
    .name = "aim", .members = "", .turn = GJ_TURN_READS, .run = aim};

const struct gj_command gj_command_wire = {
    .name = "wire",
    .members =
        " inputs array speakers outputs add_output remove_output microphone fallback must_exist ",
    .run = wire};

const struct gj_command gj_command_autostart = {
    .name = "autostart", .members = " on ", .run = set_autostart};

const struct gj_command gj_command_scene = {.name = "scene", .members = " name ", .run = set_scene};

const struct gj_command gj_command_revoke = {
    .name = "revoke", .members = " token ", .turn = GJ_TURN_WRITES, .run = revoke_token};

const struct gj_command gj_command_hold = {.name = "hold", .turn = GJ_TURN_WRITES, .run = hold};

const struct gj_command gj_command_wait = {
    .name = "wait", .members = "", .turn = GJ_TURN_READS, .run = wait_for_turn};

const struct gj_command gj_command_set_quietly = {
    .name = "set", .turn = GJ_TURN_WRITES, .run = set_quietly, .is_undone = set_is_undone};

const struct gj_command *const gj_public_commands[] = {
    &gj_command_get,
    &gj_command_set,
    &gj_command_fade,
    &gj_command_describe,
    &gj_command_reset,
    &gj_command_aim,
    &gj_command_lock,
    &gj_command_free,
    &gj_command_wire,
    &gj_command_autostart,
    &gj_command_scene,
    &gj_command_revoke,
    &gj_command_presets_list,
    &gj_command_presets_load,
    &gj_command_presets_save,
    &gj_command_presets_delete,
    &gj_command_presets_export,
    &gj_command_presets_import,
    &gj_command_recordings_list,
    &gj_command_recordings_start,
    &gj_command_recordings_stop,
    &gj_command_recordings_delete,
    &gj_command_recordings_ticket,
    NULL,
};
