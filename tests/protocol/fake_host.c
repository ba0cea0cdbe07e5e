#include "tests/protocol/fake_host.h"

#include "protocol/osc/osc_packet.h"

#include <stdlib.h>
#include <string.h>

double fake_now_s;

static double now_s(void)
{
    return fake_now_s;
}

static double rate(void *context)
{
    return ((struct fake_host *)context)->rate;
}

static void commit(void *context, const struct gj_values *values, struct gj_reply *reply)
{
    struct fake_host *host = context;
    (void)values;
    host->n_commits++;
    if (host->slow)
        host->held = reply;
    else
        gj_reply_result(reply, NULL);
}

static json_t *status(void *context)
{
    return json_pack("{si}", "resets", ((struct fake_host *)context)->n_resets);
}

static json_t *weights(void *context)
{
    (void)context;
    return json_pack("[s]", "hall");
}

static json_t *saved_presets(void *context)
{
    return json_incref(((struct fake_host *)context)->presets);
}

static json_t *recordings(void *context)
{
    (void)context;
    return json_pack("{s[{ss}]}", "recordings", "name", FAKE_RECORDING);
}

static void save_presets(void *context, json_t *saved, struct gj_reply *reply)
{
    struct fake_host *host = context;
    json_decref(host->presets);
    host->presets = json_incref(saved);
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
    ((struct fake_host *)context)->n_resets++;
    agree(context, reply);
}

static void aim(void *context, struct gj_reply *reply)
{
    (void)context;
    gj_reply_result(reply, json_pack("{sf sf}", "steer_deg", 25.0, "spacing_cm", 12.0));
}

static void wire(void *context, const json_t *inputs, const json_t *outputs, struct gj_reply *reply)
{
    (void)inputs;
    (void)outputs;
    agree(context, reply);
}

static void start_recording(void *context, double seconds, struct gj_reply *reply)
{
    (void)seconds;
    agree(context, reply);
}

static void use_recording(void *context, const char *name, struct gj_reply *reply)
{
    (void)name;
    agree(context, reply);
}

static void values_changed(void *context, gj_parameter_set changed)
{
    struct fake_host *host = context;
    gj_feed_publish_changes(&host->feed, changed);
    gj_osc_publish_changes(&host->osc.output, changed);
}

static void host_changed(void *context)
{
    gj_feed_refresh(&((struct fake_host *)context)->feed);
}

static void token_changed(void *context)
{
    ((struct fake_host *)context)->n_token_changes++;
}

static void send_osc(void *context, const struct gj_osc_peer *peer, const void *bytes, size_t size)
{
    struct gj_error error;
    json_t *note = json_pack("[is]", peer->port, (const char *)bytes);
    json_t *arguments = gj_osc_arguments(&(struct gj_osc_message){bytes, size}, &error);
    json_array_extend(note, arguments);
    json_decref(arguments);
    json_array_append_new(((struct fake_host *)context)->osc_sent, note);
}

struct fake_host *fake_host_create(void)
{
    struct fake_host *host = calloc(1, sizeof *host);
    if (!host)
        abort();
    host->rate = 48000;
    host->presets = json_object();
    host->osc_sent = json_array();
    const struct gj_host calls = {
        .context = host,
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
        .stop_recording = agree,
        .delete_recording = use_recording,
        .open_recording = use_recording,
    };
    const struct gj_control_observer observer = {host, values_changed, host_changed, token_changed,
                                                 now_s};
    const struct gj_values values = gj_values_default();
    gj_control_init(&host->control, &calls, &observer, &values, &(struct gj_token){FAKE_TOKEN});
    gj_osc_init(&host->osc, &host->control, &(struct gj_osc_transport){send_osc, host});
    host->feed.control = &host->control;
    host->feed.n_osc_subscribers = &host->osc.output.n_subscribers;
    return host;
}

void fake_host_destroy(struct fake_host *host)
{
    if (!host)
        return;
    gj_control_close(&host->control);
    gj_feed_close(&host->feed);
    json_decref(host->presets);
    json_decref(host->osc_sent);
    free(host);
}

static void wake(void *context)
{
    (void)context;
}

struct gj_rpc *fake_host_connect(struct fake_host *host, bool paired)
{
    static const char auth[] =
        "{\"method\": \"auth\", \"params\": {\"token\": \"" FAKE_TOKEN "\"}}";
    struct gj_rpc *session = gj_rpc_create(&host->feed, wake, NULL);
    if (paired)
        gj_rpc_receive(session, auth, strlen(auth));
    return session;
}
