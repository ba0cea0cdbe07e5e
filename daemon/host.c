#include "daemon/host.h"

#include "daemon/status.h"

#include <string.h>

static double rate(void *context)
{
    const struct daemon *daemon = context;
    return tuner_rate(daemon->connection);
}

static void commit(void *context, const struct gj_values *values, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    tuner_commit(daemon->tuner, values, reply);
}

static json_t *status(void *context)
{
    return status_to_json(context);
}

static json_t *weights(void *context)
{
    const struct daemon *daemon = context;
    return json_copy(daemon->weights.entries);
}

static json_t *saved_presets(void *context)
{
    const struct daemon *daemon = context;
    return json_incref(daemon->store.state.presets);
}

static json_t *recordings(void *context)
{
    const struct daemon *daemon = context;
    return recorder_list(&daemon->recorder);
}

static void save_presets(void *context, json_t *saved, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    store_set_presets(&daemon->store, saved, reply);
}

static void save_token(void *context, const struct gj_token *token, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    pairing_replace_token(&daemon->pairing, token, reply);
}

// Refuses the call if there is none.
static struct pipeline *running_pipeline(const struct daemon *daemon, struct gj_reply *reply)
{
    struct pipeline *pipeline = tuner_pipeline(daemon->tuner);
    if (!connection_view(daemon->connection)->connected)
        gj_reply_refuse(reply, "there is no JACK server");
    else if (!pipeline || connection_is_stalled(daemon->connection))
        gj_reply_refuse(reply, "no audio is flowing");
    else
        return pipeline;
    return NULL;
}

// Without a server, the reset waits in the engine for the first audio.
static void reset(void *context, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    const struct pipeline *pipeline = tuner_pipeline(daemon->tuner);
    if (!pipeline || !gj_engine_reset(pipeline->engine)) {
        gj_reply_refuse(reply, "the audio thread has not taken the last resets yet");
        return;
    }
    store_offer_calibration(&daemon->store, &(struct gj_calibration){0}, true);
    gj_reply_result(reply, NULL);
}

static void aim(void *context, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    if (running_pipeline(daemon, reply))
        monitor_aim(&daemon->monitor, reply);
}

static bool has_prefix(const char *port, const char *client_name)
{
    const size_t length = strlen(client_name);
    return strncmp(port, client_name, length) == 0 && port[length] == ':';
}

// A port that is not there may yet come, but one of the wrong kind is a mistake.
static bool read_side(const struct daemon *daemon, enum wiring_side side, const json_t *names,
                      struct port_list *list, struct gj_error *error)
{
    const struct jack_view *jack = connection_view(daemon->connection);
    if (!port_list_from_json(list, side, names, error))
        return false;
    for (int i = 0; i < list->count; i++) {
        const char *name = list->names[i];
        if (has_prefix(name, jack->connected ? jack->client_name : daemon->options.name))
            return gj_fail(error, "%s is one of the daemon's own ports", name);
        if (port_names_have(jack->ports[!side], name))
            return gj_fail(error,
                           side == WIRING_INPUTS ? "%s takes audio, so it cannot feed an input"
                                                 : "%s gives audio, so it cannot take the output",
                           name);
    }
    return true;
}

static void wire(void *context, const json_t *inputs, const json_t *outputs, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    const json_t *const names[N_WIRING_SIDES] = {inputs, outputs};
    struct wiring wiring = daemon->store.state.wiring;
    struct gj_error error;
    for (int side = 0; side < N_WIRING_SIDES; side++) {
        if (names[side] && !read_side(daemon, side, names[side], &wiring.sides[side], &error)) {
            gj_reply_refuse(reply, error.text);
            return;
        }
    }
    daemon->store.state.wiring = wiring;
    store_touch(&daemon->store, STATE_WIRING);
    for (int side = 0; side < N_WIRING_SIDES; side++)
        if (names[side])
            connection_rewire(daemon->connection, side);
    gj_reply_result(reply, NULL);
}

static void start_recording(void *context, double seconds, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    const struct pipeline *pipeline = running_pipeline(daemon, reply);
    if (!pipeline)
        return;
    monitor_poll(&daemon->monitor);
    recorder_start(&daemon->recorder, pipeline->rate, seconds, reply);
}

static void stop_recording(void *context, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    monitor_poll(&daemon->monitor);
    recorder_stop(&daemon->recorder, reply);
}

static void delete_recording(void *context, const char *name, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    recorder_delete(&daemon->recorder, name, reply);
}

static void open_recording(void *context, const char *name, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    recorder_open_for_reading(&daemon->recorder, name, reply);
}

struct gj_host host_of(struct daemon *daemon)
{
    return (struct gj_host){
        .context = daemon,
        .rate = rate,
        .commit = commit,
        .status = status,
        .weights = weights,
        .saved_presets = saved_presets,
        .recordings = recordings,
        .save_presets = save_presets,
        .save_token = save_token,
        .reset = reset,
        .aim = aim,
        .wire = wire,
        .start_recording = start_recording,
        .stop_recording = stop_recording,
        .delete_recording = delete_recording,
        .open_recording = open_recording,
    };
}
