#include "daemon/answers.h"

#include "daemon/rewire.h"
#include "daemon/status.h"

static double rate(void *context)
{
    const struct daemon *daemon = context;
    return tuner_rate(daemon->backend);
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

static const char *loaded_preset(void *context)
{
    const struct daemon *daemon = context;
    return daemon->store.state.loaded_preset;
}

static void set_loaded_preset(void *context, const char *name)
{
    struct daemon *daemon = context;
    state_set_loaded_preset(&daemon->store.state, name);
    store_touch(&daemon->store, STATE_SETTINGS);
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
    if (!backend_view(daemon->backend)->connected)
        gj_reply_refuse(reply, "there is no JACK server");
    else if (!pipeline || backend_pulse(daemon->backend).stalled)
        gj_reply_refuse(reply, "no audio is flowing");
    else
        return pipeline;
    return NULL;
}

// Without a server, the reset waits in the engine for the first audio.
static void reset(void *context, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    tuner_reset(daemon->tuner);
    gj_reply_result(reply, NULL);
}

static void aim(void *context, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    if (!daemon->options.demo && backend_view(daemon->backend)->one_microphone)
        gj_reply_refuse(reply, "one microphone has no beam to aim");
    else if (running_pipeline(daemon, reply))
        monitor_aim(&daemon->monitor, reply);
}

static void set_autostart(void *context, bool on, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    autostart_set(&daemon->autostart, on, reply);
}

static void set_scene(void *context, const char *name, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    enum gj_demo_scene scene;
    struct gj_error error;
    if (!daemon->options.demo)
        gj_reply_refuse(reply, "only the demo has scenes; start gjbeamd with --demo");
    else if (!options_find_scene(name, &scene, &error))
        gj_reply_invalid(reply, error.text);
    else
        tuner_set_scene(daemon->tuner, scene, reply);
}

// A file cannot gain channels, so it also has room for a feed that is yet to come.
static bool has_feed(const struct daemon *daemon)
{
    const struct backend_view *jack = backend_view(daemon->backend);
    const struct wiring *wiring = &daemon->store.state.wiring;
    const struct port_list *wished = &wiring->sides[WIRING_SPEAKERS];
    if (daemon->options.demo)
        return tuner_scene(daemon->tuner) == GJ_DEMO_LOUDSPEAKER;
    for (int i = 0; i < 2; i++)
        if (json_array_size(jack->peers[PORT_SPEAKER_1 + i]) > 0 || port_list_name(wished, i)[0])
            return true;
    return wished->count == 0 && jack->has_microphone;
}

static void start_recording(void *context, double seconds, struct gj_reply *reply)
{
    struct daemon *daemon = context;
    const struct pipeline *pipeline = running_pipeline(daemon, reply);
    if (!pipeline)
        return;
    monitor_poll(&daemon->monitor);
    recorder_start(&daemon->recorder, pipeline, has_feed(daemon), seconds, reply);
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

struct gj_provider answers_of(struct daemon *daemon)
{
    return (struct gj_provider){
        .context = daemon,
        .rate = rate,
        .commit = commit,
        .status = status,
        .weights = weights,
        .saved_presets = saved_presets,
        .recordings = recordings,
        .save_presets = save_presets,
        .loaded_preset = loaded_preset,
        .set_loaded_preset = set_loaded_preset,
        .save_token = save_token,
        .reset = reset,
        .aim = aim,
        .rewire = rewire,
        .set_autostart = set_autostart,
        .set_scene = set_scene,
        .start_recording = start_recording,
        .stop_recording = stop_recording,
        .delete_recording = delete_recording,
        .open_recording = open_recording,
    };
}
