#include "daemon/rewire.h"

#include "daemon/checks.h"

#include <sys/param.h>

struct rewiring {
    const struct daemon *daemon;
    const struct backend_view *jack;
    bool must_exist;
    struct wiring wiring;
    struct picks picks;
    struct gj_error error;
};

static bool check_port(struct rewiring *change, enum wiring_side side, const char *name)
{
    const struct backend_view *jack = change->jack;
    const struct foreign_port *port = survey_find(jack->survey, name);
    struct gj_error *error = &change->error;
    if (port_is_of(name, jack->connected ? jack->client_name : change->daemon->options.name) ||
        (port && port->own))
        return gj_fail(error, "%s is one of the daemon's own ports%s", name,
                       side == WIRING_SPEAKERS ? ". " CHECKS_USE_FEEDBACK : "");
    if (port && side == WIRING_INPUTS && !port->gives)
        return gj_fail(error, "%s takes audio, so it cannot feed an input", name);
    if (port && side == WIRING_OUTPUTS && port->gives)
        return gj_fail(error, "%s gives audio, so it cannot take the output", name);
    // Otherwise a port that is not there may yet come.
    if (port || !change->must_exist)
        return true;
    char candidates[sizeof error->text * 3 / 4];
    survey_suggest(jack->survey, side, name, candidates, sizeof candidates);
    return gj_fail(error, "there is no port %.100s. %s", name,
                   jack->connected ? candidates : jack->absence.text);
}

static bool pick_side(struct rewiring *change, enum wiring_side side, const json_t *names)
{
    struct port_list *list = &change->wiring.sides[side];
    if (!names)
        return true;
    if (!port_list_from_json(list, side, names, &change->error))
        return false;
    picks_add_side(&change->picks, side);
    for (int i = 0; i < list->count; i++) {
        if (json_is_null(json_array_get(names, i)))
            change->picks.ports[side == WIRING_INPUTS ? (int)input_port(i) : PORT_SPEAKER_1 + i] =
                false;
        else if (list->names[i][0] && !check_port(change, side, list->names[i]))
            return false;
    }
    return true;
}

// `name` may be NULL.
static bool switch_output(struct rewiring *change, const char *name, bool on)
{
    struct port_list *outputs = &change->wiring.sides[WIRING_OUTPUTS], others = {0};
    if (!name)
        return true;
    for (int i = 0; i < outputs->count; i++)
        if (!survey_same_port(change->jack->survey, name, outputs->names[i]))
            port_list_add(&others, outputs->names[i], &change->error);
    *outputs = others;
    return port_list_add(&change->picks.outputs, name, &change->error) &&
           (!on || (check_port(change, WIRING_OUTPUTS, name) &&
                    port_list_add(outputs, name, &change->error)));
}

static void read_switch(const json_t *wish, const char *name, bool *on)
{
    if (json_object_get(wish, name))
        *on = json_is_true(json_object_get(wish, name));
}

// Port by port, the way from one array to another leads through misfits, which a check reports.
static bool fit_array(struct rewiring *change, const json_t *wish)
{
    const json_t *names = json_object_get(wish, "inputs");
    const char *array = json_string_value(json_object_get(wish, "array"));
    struct port_list *inputs = &change->wiring.sides[WIRING_INPUTS];
    if (array && !wiring_set_array(&change->wiring, array, &change->error))
        return false;
    const int least = MAX(2, wiring_count_array(&change->wiring));
    while (inputs->count > least && !inputs->names[inputs->count - 1][0])
        inputs->count--;
    bool strict = names || (array && change->must_exist);
    for (size_t i = 0; i < json_array_size(names); i++)
        strict &= !json_is_null(json_array_get(names, i));
    return !strict || wiring_check_array(&change->wiring, &change->error) ||
           gj_fail(&change->error, "%s; give both together, or auto for one of them",
                   change->error.text);
}

static bool read_wish(struct rewiring *change, const json_t *wish)
{
    read_switch(wish, "must_exist", &change->must_exist);
    read_switch(wish, "microphone", &change->wiring.microphone);
    read_switch(wish, "fallback", &change->wiring.fallback);
    for (enum wiring_side side = 0; side < N_WIRING_SIDES; side++)
        if (!pick_side(change, side, json_object_get(wish, wiring_side_names[side])))
            return false;
    return fit_array(change, wish) &&
           switch_output(change, json_string_value(json_object_get(wish, "remove_output")),
                         false) &&
           switch_output(change, json_string_value(json_object_get(wish, "add_output")), true);
}

void rewire(void *context, const json_t *wish, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    const json_t *microphone = json_object_get(wish, "microphone");
    struct rewiring change = {daemon, backend_view(daemon->backend),
                              .wiring = daemon->store.state.wiring};
    if (!read_wish(&change, wish)) {
        gj_reply_invalid(reply, change.error.text);
        return;
    }
    if (json_is_true(microphone) && !backend_is_pipewire()) {
        gj_reply_refuse(reply, CHECKS_NO_MICROPHONE
                        ". On a desktop, install pipewire-jack and run it as `pw-jack gjbeamd`");
        return;
    }
    daemon->store.state.wiring = change.wiring;
    store_touch(&daemon->store, STATE_WIRING);
    if (json_is_false(microphone))
        backend_withdraw_microphone(daemon->backend);
    backend_rewire(daemon->backend, &change.picks);
    gj_reply_result(reply, NULL);
}
