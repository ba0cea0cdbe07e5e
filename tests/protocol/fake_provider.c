#include "tests/protocol/fake_provider.h"

#include "protocol/osc/osc_packet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double fake_now_s;

static double now_s(void)
{
    return fake_now_s;
}

static double rate(void *context)
{
    return ((struct fake_provider *)context)->rate;
}

static void commit(void *context, const struct gj_values *values, struct gj_reply *reply)
{
    struct fake_provider *provider = context;
    provider->committed = *values;
    provider->n_commits++;
    if (provider->slow)
        provider->held = reply;
    else
        gj_reply_result(reply, NULL);
}

static json_t *status(void *context)
{
    const struct fake_provider *provider = context;
    return json_pack("{si sO*}", "resets", provider->n_resets, "checks", provider->checks);
}

static json_t *weights(void *context)
{
    (void)context;
    return json_pack("[s]", "hall");
}

static json_t *saved_presets(void *context)
{
    return json_incref(((struct fake_provider *)context)->presets);
}

static json_t *recordings(void *context)
{
    (void)context;
    return json_pack("{s[{ss}]}", "recordings", "name", FAKE_RECORDING);
}

static const char *loaded_preset(void *context)
{
    return ((struct fake_provider *)context)->loaded_preset;
}

static void set_loaded_preset(void *context, const char *name)
{
    snprintf(((struct fake_provider *)context)->loaded_preset, GJ_PRESET_NAME_SIZE, "%s", name);
}

static void save_presets(void *context, json_t *saved, struct gj_reply *reply)
{
    struct fake_provider *provider = context;
    json_decref(provider->presets);
    provider->presets = json_incref(saved);
    gj_reply_result(reply, NULL);
}

static void agree(void *context, struct gj_reply *reply)
{
    (void)context;
    gj_reply_result(reply, NULL);
}

static void save_token(void *context, const struct gj_token *token, struct gj_reply *reply)
{
    (void)token;
    agree(context, reply);
}

static void reset(void *context, struct gj_reply *reply)
{
    ((struct fake_provider *)context)->n_resets++;
    agree(context, reply);
}

static void aim(void *context, struct gj_reply *reply)
{
    (void)context;
    gj_reply_result(reply, json_pack("{sf sf}", "steer_deg", 25.0, "spacing_cm", 12.0));
}

static void rewire(void *context, const json_t *wiring, struct gj_reply *reply)
{
    (void)wiring;
    agree(context, reply);
}

static void set_autostart(void *context, bool on, struct gj_reply *reply)
{
    (void)on;
    agree(context, reply);
}

static void start_recording(void *context, double seconds, struct gj_reply *reply)
{
    (void)seconds;
    agree(context, reply);
}

static void use_name(void *context, const char *name, struct gj_reply *reply)
{
    (void)name;
    agree(context, reply);
}

static void values_changed(void *context, gj_parameter_set changed)
{
    struct fake_provider *provider = context;
    gj_feed_publish_changes(&provider->feed, changed);
    gj_osc_publish_changes(&provider->osc.output, changed);
}

static void provider_changed(void *context)
{
    struct fake_provider *provider = context;
    gj_feed_refresh(&provider->feed);
    gj_osc_publish_states(&provider->osc.output);
}

static void ramp_started(void *context)
{
    (void)context;
}

static void token_changed(void *context)
{
    ((struct fake_provider *)context)->n_token_changes++;
}

static void send_osc(void *context, const struct gj_osc_peer *peer, const void *bytes, size_t size)
{
    struct gj_error error;
    json_t *note = json_pack("[is]", peer->port, (const char *)bytes);
    json_t *arguments = gj_osc_arguments(&(struct gj_osc_message){bytes, size}, &error);
    json_array_extend(note, arguments);
    json_decref(arguments);
    json_array_append_new(((struct fake_provider *)context)->osc_sent, note);
}

struct fake_provider *fake_provider_create(void)
{
    struct fake_provider *provider = calloc(1, sizeof *provider);
    if (!provider)
        abort();
    provider->rate = 48000;
    provider->presets = json_object();
    provider->osc_sent = json_array();
    const struct gj_provider calls = {
        .context = provider,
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
        .set_scene = use_name,
        .start_recording = start_recording,
        .stop_recording = agree,
        .delete_recording = use_name,
        .open_recording = use_name,
    };
    const struct gj_control_observer observer = {provider,      values_changed, provider_changed,
                                                 token_changed, ramp_started,   now_s};
    const struct gj_values values = gj_values_default();
    gj_control_init(&provider->control, &calls, &observer, &values, &(struct gj_token){FAKE_TOKEN});
    gj_osc_init(&provider->osc, &provider->control, &(struct gj_osc_transport){send_osc, provider});
    provider->feed.control = &provider->control;
    provider->feed.n_osc_subscribers = &provider->osc.output.n_subscribers;
    return provider;
}

void fake_provider_destroy(struct fake_provider *provider)
{
    if (!provider)
        return;
    gj_control_close(&provider->control);
    gj_feed_close(&provider->feed);
    json_decref(provider->presets);
    json_decref(provider->osc_sent);
    free(provider);
}

static void wake(void *context)
{
    (void)context;
}

struct gj_rpc *fake_provider_connect(struct fake_provider *provider, bool paired)
{
    static const char auth[] =
        "{\"method\": \"auth\", \"params\": {\"token\": \"" FAKE_TOKEN "\"}}";
    struct gj_rpc *session = gj_rpc_create(&provider->feed, wake, NULL);
    if (paired)
        gj_rpc_receive(session, auth, strlen(auth));
    return session;
}
