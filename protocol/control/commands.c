#include "protocol/control/commands.h"

#include "protocol/control/describe.h"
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

static bool check_wiring(const json_t *wiring, struct gj_error *error)
{
    const json_t *inputs = json_object_get(wiring, "inputs");
    const json_t *speakers = json_object_get(wiring, "speakers");
    const json_t *outputs = json_object_get(wiring, "outputs");
    const json_t *microphone = json_object_get(wiring, "microphone");
    const json_t *must_exist = json_object_get(wiring, "must_exist");
    if (!inputs && !speakers && !outputs && !microphone)
        return gj_fail(error, "give inputs, speakers, outputs or microphone");
    const size_t n_inputs = json_array_size(inputs);
    if (inputs && (!are_port_names(inputs, 0) || (n_inputs != 0 && n_inputs != 2)))
        return gj_fail(error, "inputs must be a list of two port names, or an empty list");
    if (speakers && (!are_port_names(speakers, 0) || json_array_size(speakers) > 2))
        return gj_fail(error, "speakers must be a list of up to two port names");
    if (outputs && (!are_port_names(outputs, 1) || json_array_size(outputs) > MAX_OUTPUTS))
        return gj_fail(error, "outputs must be a list of up to %d port names", MAX_OUTPUTS);
    if ((microphone && !json_is_boolean(microphone)) ||
        (must_exist && !json_is_boolean(must_exist)))
        return gj_fail(error, "microphone and must_exist must be true or false");
    return true;
}

static void wire(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    struct gj_error error;
    if (!check_wiring(params, &error))
        gj_reply_invalid(reply, error.text);
    else
        control->provider.rewire(control->provider.context, params, gj_reply_announced(reply));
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
    .name = "wire", .members = " inputs speakers outputs microphone must_exist ", .run = wire};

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
    &gj_command_wire,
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
