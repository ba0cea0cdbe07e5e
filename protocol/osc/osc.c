#include "protocol/osc/osc.h"

#include "protocol/control/commands.h"
#include "protocol/control/lock.h"
#include "protocol/control/text.h"
#include "protocol/osc/osc_packet.h"
#include "protocol/osc/osc_pattern.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_MESSAGES_PER_S = 20000,
    COSTLY_MESSAGE = 20, // as so many plain ones
    MAX_OPEN_CALLS = 4096,
    LEAST_PORT = 1024,
    MOST_PORT = 65535,
};

enum query { NO_QUERY, QUERY, QUERY_BY_PATTERN };

// A command on its way, and the nodes to answer for.
struct open_call {
    struct gj_osc *osc;
    struct gj_osc_peer sender;
    enum query query;
    size_t n_nodes;
    const struct gj_osc_node *nodes[];
};

// One packet being read. Values that follow one another gather into one change.
struct reading {
    struct gj_osc *osc;
    const struct gj_osc_peer *sender;
    json_t *change; // or NULL
    const struct gj_osc_node *changed[GJ_MAX_PARAMETERS];
    size_t n_changed;
};

void gj_osc_init(struct gj_osc *osc, struct gj_control *control,
                 const struct gj_osc_transport *transport)
{
    *osc = (struct gj_osc){.output = {.space = &osc->space, .transport = *transport}};
    gj_osc_space_init(&osc->space, control);
}

static void spend(struct gj_osc *osc, size_t count)
{
    gj_allowance_spend(&osc->allowance, (double)count, MAX_MESSAGES_PER_S,
                       osc->space.control->observer.now_s());
}

static void answer_query(const struct open_call *call, const struct gj_osc_node *node)
{
    struct gj_osc *osc = call->osc;
    struct gj_error error;
    json_t *arguments = gj_osc_space_read(&osc->space, node, &error);
    if (arguments)
        gj_osc_answer(&osc->output, &call->sender, node->address, arguments);
    else if (call->query != QUERY_BY_PATTERN)
        gj_osc_refuse(&osc->output, &call->sender, node->address, error.text);
}

static void answered(void *context, const struct gj_outcome *outcome)
{
    struct open_call *call = context;
    for (size_t i = 0; i < call->n_nodes; i++) {
        if (outcome->refusal)
            gj_osc_refuse(&call->osc->output, &call->sender, call->nodes[i]->address,
                          outcome->reason);
        else if (call->query != NO_QUERY)
            answer_query(call, call->nodes[i]);
    }
    call->osc->n_open_calls--;
    free(call);
}

// Takes over `params`.
static void call_command(const struct reading *reading, const struct gj_command *command,
                         json_t *params, const struct gj_osc_node *const *nodes, size_t n_nodes,
                         enum query query)
{
    struct gj_osc *osc = reading->osc;
    const size_t nodes_size = n_nodes * sizeof(void *);
    struct open_call *call =
        osc->n_open_calls < MAX_OPEN_CALLS ? malloc(sizeof *call + nodes_size) : NULL;
    if (call) {
        *call = (struct open_call){osc, *reading->sender, query, n_nodes};
        memcpy(call->nodes, nodes, nodes_size);
        const enum gj_place place = osc->n_open_calls++ > 0 ? GJ_PLACE_LAST : GJ_PLACE_ANY;
        gj_control_call(osc->space.control,
                        &(struct gj_call){command, params, place, answered, call});
    } else {
        gj_osc_refuse(&osc->output, reading->sender, nodes[0]->address,
                      "too many messages are waiting");
    }
    json_decref(params);
}

static void commit_change(struct reading *reading)
{
    if (reading->change)
        call_command(reading, &gj_command_set_quietly, reading->change, reading->changed,
                     reading->n_changed, NO_QUERY);
    reading->change = NULL;
    reading->n_changed = 0;
}

static bool check_writable(const struct gj_osc_node *node, struct gj_error *error)
{
    if (!node->parameter)
        return gj_fail(error, "a meter can only be read");
    if (node->parameter->flags & GJ_PARAMETER_NAMES_FILE)
        return gj_fail(error, "%s names a file, so OSC can only read it", node->parameter->name);
    return true;
}

static void add_to_change(struct reading *reading, const struct gj_osc_node *node, json_t *value)
{
    const char *name = node->parameter->name;
    if (json_object_get(reading->change, name))
        commit_change(reading);
    if (!reading->change)
        reading->change = json_object();
    value = json_is_boolean(value) ? json_integer(json_is_true(value)) : json_incref(value);
    json_object_set_new(reading->change, name,
                        node->kind == GJ_OSC_FADER ? json_pack("{so}", "fader", value) : value);
    reading->changed[reading->n_changed++] = node;
}

static bool set_values(struct reading *reading, const struct gj_osc_node *const *nodes,
                       size_t n_nodes, const json_t *arguments, struct gj_error *error)
{
    if (json_array_size(arguments) > 1)
        return gj_fail(error, "send one value, or none to ask");
    for (size_t i = 0; i < n_nodes; i++)
        if (!check_writable(nodes[i], error))
            return false;
    for (size_t i = 0; i < n_nodes; i++)
        add_to_change(reading, nodes[i], json_array_get(arguments, 0));
    return true;
}

static bool read_number(const json_t *value, double *number)
{
    if (json_is_string(value))
        return gj_text_number(json_string_value(value), number);
    *number = json_is_true(value) ? 1 : json_number_value(value);
    return value != NULL;
}

// A button sends 1 when it is pressed and 0 when it is let go.
static bool is_release(const json_t *arguments)
{
    double number;
    return read_number(json_array_get(arguments, 0), &number) && number == 0;
}

static bool press(const struct reading *reading, const struct gj_command *command,
                  const struct gj_osc_node *node, const json_t *arguments)
{
    if (!is_release(arguments))
        call_command(reading, command, json_object(), &node, 1, NO_QUERY);
    return true;
}

// A new reference to the name that the argument gives, or NULL.
static json_t *preset_name(const struct reading *reading, const struct gj_osc_node *node,
                           json_t *given)
{
    if (json_is_string(given))
        return json_incref(given);
    const double index = json_number_value(given);
    if (node->kind != GJ_OSC_PRESET_LOAD || !json_is_number(given) || index != round(index) ||
        index < 0 || index > INT32_MAX)
        return NULL;
    json_t *names = gj_osc_space_preset_names(&reading->osc->space);
    json_t *name = json_incref(json_array_get(names, (size_t)index));
    json_decref(names);
    return name;
}

static bool call_preset(const struct reading *reading, const struct gj_command *command,
                        const struct gj_osc_node *node, const json_t *arguments,
                        struct gj_error *error)
{
    json_t *name = preset_name(reading, node, json_array_get(arguments, 0));
    if (!name)
        return gj_fail(error, "send the name of a preset; %s/presets lists them",
                       reading->osc->space.root);
    call_command(reading, command, json_pack("{so}", "name", name), &node, 1, NO_QUERY);
    return true;
}

static bool call_fade(const struct reading *reading, const struct gj_osc_node *node,
                      const json_t *arguments, struct gj_error *error)
{
    if (json_array_size(arguments) != 2)
        return gj_fail(error, "send the value to reach, and the seconds to take");
    call_command(reading, &gj_command_fade,
                 json_pack("{ss sO sO}", "name", node->parameter->name, "value",
                           json_array_get(arguments, 0), "seconds", json_array_get(arguments, 1)),
                 &node, 1, NO_QUERY);
    return true;
}

static bool change_lease(const struct reading *reading, const struct gj_osc_node *node,
                         const json_t *arguments, struct gj_error *error)
{
    double port;
    const bool has_port = read_number(json_array_get(arguments, 0), &port);
    if (!has_port || port == 1) // a button's press
        port = 0;
    else if (port != round(port) || port < LEAST_PORT || port > MOST_PORT)
        return gj_fail(error, "the port must be from %d to %d", LEAST_PORT, MOST_PORT);
    if (node->kind == GJ_OSC_UNSUBSCRIBE) {
        gj_osc_unsubscribe(&reading->osc->output, reading->sender, (int)port);
        return true;
    }
    const char *meters = json_string_value(json_array_get(arguments, has_port));
    return gj_osc_subscribe(&reading->osc->output, reading->sender, (int)port, meters, error);
}

static bool act(const struct reading *reading, const struct gj_osc_node *node,
                const json_t *arguments, struct gj_error *error)
{
    const bool has_arguments = json_array_size(arguments) > 0;
    if (node->kind == GJ_OSC_PRESETS || (gj_osc_is_state(node) && !has_arguments)) {
        call_command(reading, &gj_command_wait, json_object(), &node, 1, QUERY);
        return true;
    }
    switch (node->kind) {
    case GJ_OSC_FADE:
        return call_fade(reading, node, arguments, error);
    case GJ_OSC_PRESET_LOAD:
        return call_preset(reading, &gj_command_presets_load, node, arguments, error);
    case GJ_OSC_PRESET_SAVE:
        return call_preset(reading, &gj_command_presets_save, node, arguments, error);
    case GJ_OSC_PRESET_DELETE:
        return call_preset(reading, &gj_command_presets_delete, node, arguments, error);
    case GJ_OSC_RESET:
        return press(reading, &gj_command_reset, node, arguments);
    case GJ_OSC_AIM:
        return press(reading, &gj_command_aim, node, arguments);
    case GJ_OSC_LOCK:
        return press(reading, &gj_command_lock, node, arguments);
    case GJ_OSC_FREE:
        return press(reading, &gj_command_free, node, arguments);
    case GJ_OSC_SUBSCRIBE:
    case GJ_OSC_UNSUBSCRIBE:
        return is_release(arguments) || change_lease(reading, node, arguments, error);
    default:
        return gj_fail(error, "it can only be read");
    }
}

static bool dispatch(struct reading *reading, const char *address, const json_t *arguments,
                     struct gj_error *error)
{
    const struct gj_osc_node *nodes[GJ_OSC_MAX_NODES];
    const size_t n_nodes = gj_osc_space_match(&reading->osc->space, address, nodes, error);
    const bool is_pattern = gj_osc_is_pattern(address);
    const bool is_action = n_nodes > 0 && nodes[0]->kind > GJ_OSC_METER;
    const size_t search = is_pattern || n_nodes == 0 ? strlen(address) : 0;
    spend(reading->osc, is_action ? COSTLY_MESSAGE : n_nodes + search);
    if (n_nodes == 0)
        return false;
    if (!is_action && json_array_size(arguments) > 0)
        return set_values(reading, nodes, n_nodes, arguments, error);

    commit_change(reading);
    if (is_action)
        return act(reading, nodes[0], arguments, error);
    call_command(reading, &gj_command_wait, json_object(), nodes, n_nodes,
                 is_pattern ? QUERY_BY_PATTERN : QUERY);
    return true;
}

static void take_message(struct reading *reading, const struct gj_osc_message *message)
{
    // Two programs that answered each other's errors would never stop, whatever their roots.
    if (strcmp(strrchr(message->address, '/'), "/error") == 0)
        return;
    struct gj_error error;
    json_t *arguments = gj_osc_arguments(message, &error);
    if (!arguments)
        spend(reading->osc, 1);
    if (!arguments || !dispatch(reading, message->address, arguments, &error))
        gj_osc_refuse(&reading->osc->output, reading->sender, message->address, error.text);
    json_decref(arguments);
}

void gj_osc_receive(struct gj_osc *osc, const struct gj_osc_peer *sender, const void *bytes,
                    size_t size)
{
    if (gj_allowance_is_spent(&osc->allowance, osc->space.control->observer.now_s())) {
        osc->n_dropped++;
        return;
    }
    struct gj_osc_packet packet;
    struct gj_error error;
    if (!gj_osc_packet_split(&packet, bytes, size, &error)) {
        spend(osc, COSTLY_MESSAGE);
        gj_osc_refuse(&osc->output, sender, "", error.text);
        return;
    }
    struct reading reading = {.osc = osc, .sender = sender};
    for (size_t i = 0; i < packet.n_messages; i++)
        take_message(&reading, &packet.messages[i]);
    commit_change(&reading);
    osc->n_messages += packet.n_messages;
}
