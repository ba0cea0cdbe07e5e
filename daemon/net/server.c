#include "daemon/net/server.h"

#include "daemon/net/osc_socket.h"
#include "daemon/net/site.h"
#include "protocol/control/commands.h"
#include "protocol/control/lock.h"

#include <stdlib.h>
#include <string.h>
#include <syslog.h>

#define GATHER_S (1.0 / 30)
#define RAMP_STEP_S 0.02

enum { PORT_TRIES = 16 };

struct server {
    struct loop *loop;
    void (*log)(int priority, const char *text);
    struct server_options options;
    struct gj_control control;
    struct gj_feed feed;
    struct site site;
    struct osc_socket udp;
    struct listener page, oscquery;
    struct loop_watch *each_second, *ramp_step;

    // A parameter's first change goes out at once; more of them wait for this timer.
    struct loop_watch *gather;
    gj_parameter_set just_sent, gathered;
    bool refresh_due;
};

// Telling the clients

static void publish_gathered(struct server *server)
{
    gj_feed_publish_changes(&server->feed, server->gathered);
    gj_osc_publish_changes(&server->udp.osc.output, server->gathered);
    server->just_sent |= server->gathered;
    server->gathered = 0;
}

static void refresh(struct server *server)
{
    gj_control_read_rate(&server->control);
    server->refresh_due = false;
    gj_feed_refresh(&server->feed);
    gj_osc_publish_states(&server->udp.osc.output);
}

void server_refresh(struct server *server)
{
    server->refresh_due = true;
    loop_timer_set(server->gather, GATHER_S);
}

static void on_values_changed(void *context, gj_parameter_set changed)
{
    struct server *server = context;
    server->gathered |= changed;
    if (changed & ~server->just_sent)
        publish_gathered(server);
    // The filter, its rule and its rate decide what `describe` says, and all are choices.
    for (size_t i = 0; i < gj_parameter_count; i++)
        server->refresh_due |= changed >> i & 1 && gj_parameters[i].type == GJ_CHOICE;
    loop_timer_set(server->gather, GATHER_S);
}

static void on_provider_changed(void *context)
{
    server_refresh(context);
}

static void on_token_changed(void *context)
{
    struct server *server = context;
    site_revoke(&server->site);
}

static void on_ramp_started(void *context)
{
    struct server *server = context;
    loop_timer_set(server->ramp_step, RAMP_STEP_S);
}

static void on_ramp_step(void *context)
{
    struct server *server = context;
    if (!gj_control_advance_ramps(&server->control))
        loop_timer_set(server->ramp_step, 0);
}

static void on_gather(void *context)
{
    struct server *server = context;
    server->just_sent = 0;
    if (server->gathered)
        publish_gathered(server);
    if (server->refresh_due)
        refresh(server);
    if (!server->just_sent)
        loop_timer_set(server->gather, 0);
}

static void on_each_second(void *context)
{
    struct server *server = context;
    site_drop_overdue(&server->site);
    gj_osc_end_expired_leases(&server->udp.osc.output);
    gj_feed_publish_heartbeat(&server->feed);
    refresh(server);
}

bool server_wants_meters(const struct server *server)
{
    return server->udp.osc.output.n_subscribers > 0 ||
           gj_feed_has_subscriber(&server->feed, GJ_TOPIC_METERS);
}

bool server_wants_audio(const struct server *server)
{
    return gj_feed_has_listener(&server->feed);
}

void server_set_array(struct server *server, const struct gj_geometry *array)
{
    gj_control_set_array(&server->control, array);
}

void server_publish_meters(struct server *server, const struct gj_meter_reading *reading)
{
    gj_lock_note_talker(&server->control, reading);
    gj_feed_publish_meters(&server->feed, reading);
    gj_osc_space_keep_reading(&server->udp.osc.space, reading);
    gj_osc_publish_meters(&server->udp.osc.output);
}

void server_publish_audio(struct server *server, const struct server_audio_frame *frames,
                          size_t n_frames, double rate)
{
    struct gj_listen *listen = &server->feed.listen;
    listen->rate = (uint32_t)rate;
    for (const struct server_audio_frame *frame = frames; frame < frames + n_frames; frame++)
        gj_listen_push(listen, (float[]){frame->in[0], frame->in[1], frame->out, frame->noise});
    gj_feed_publish_audio(&server->feed);
}

// The daemon's own calls

static void log_refusal(void *context, const struct gj_outcome *outcome)
{
    const struct server *server = context;
    if (outcome->refusal)
        server->log(LOG_WARNING, outcome->reason);
}

void server_change(struct server *server, json_t *change)
{
    gj_control_call(&server->control, &(struct gj_call){&gj_command_set, change, GJ_PLACE_FIRST,
                                                        log_refusal, server});
    json_decref(change);
}

// Listening

const union net_address *server_http_address(const struct server *server)
{
    return &server->page.address;
}

const union net_address *server_osc_address(const struct server *server)
{
    return &server->udp.listener.address;
}

static void accept_page(void *context)
{
    struct server *server = context;
    site_accept(&server->site, server->page.fd, SITE_PAGE);
}

static void accept_oscquery(void *context)
{
    struct server *server = context;
    site_accept(&server->site, server->oscquery.fd, SITE_OSCQUERY);
}

static bool same_address(const union net_address *a, const union net_address *b)
{
    return net_address_same_host(a, b) && net_address_port(a) == net_address_port(b);
}

static void close_listeners(struct server *server)
{
    listener_close(&server->page);
    listener_close(&server->udp.listener);
    listener_close(&server->oscquery);
}

// OSCQuery takes the TCP port of OSC's number. If the system picks that, it may need several tries.
static bool open_osc(struct server *server, const union net_address *address,
                     struct gj_error *error)
{
    struct gj_error cause;
    for (int tries = net_address_port(address) == 0 ? PORT_TRIES : 1; tries > 0; tries--) {
        listener_close(&server->udp.listener);
        if (!listener_open(&server->udp.listener, server->loop, address, error))
            return false;
        if (listener_open(&server->oscquery, server->loop, server_osc_address(server), &cause))
            return true;
    }
    gj_fail(&cause, "OSC works, but OSCQuery is off: %s", cause.text);
    server->log(LOG_WARNING, cause.text);
    return true;
}

// The old ones are closed first, since the new addresses may overlap them.
static bool open_listeners(struct server *server, union net_address http, union net_address osc,
                           struct gj_error *error)
{
    close_listeners(server);
    return listener_open(&server->page, server->loop, &http, error) &&
           open_osc(server, &osc, error);
}

static bool move_listeners(struct server *server, const struct server_options *options,
                           struct gj_error *error)
{
    const union net_address http = *server_http_address(server), osc = *server_osc_address(server);
    const bool http_stays = same_address(&options->http, &server->options.http);
    const bool osc_stays = same_address(&options->osc, &server->options.osc);
    if ((http_stays && osc_stays && server->page.watch && server->udp.listener.watch) ||
        open_listeners(server, http_stays ? http : options->http, osc_stays ? osc : options->osc,
                       error))
        return true;
    struct gj_error cause;
    if (!open_listeners(server, http, osc, &cause))
        server->log(LOG_ERR, cause.text);
    return false;
}

static bool read_certificate(const struct server_options *options, struct certificate **certificate,
                             struct gj_error *error)
{
    *certificate = NULL;
    if (!options->tls_cert[0] && !options->tls_key[0])
        return true;
    *certificate = certificate_read(options->tls_cert, options->tls_key, error);
    return *certificate != NULL;
}

bool server_options_check(const struct server_options *options, struct gj_error *error)
{
    struct certificate *certificate;
    const bool valid = read_certificate(options, &certificate, error);
    certificate_destroy(certificate);
    return valid;
}

bool server_take_options(struct server *server, const struct server_options *options,
                         struct certificate *certificate, struct gj_error *error)
{
    if (!move_listeners(server, options, error)) {
        certificate_destroy(certificate);
        return false;
    }
    // Connections stay only where they could be made again in the same way.
    if (!same_address(&options->http, &server->options.http) ||
        (certificate == NULL) != (server->site.certificate == NULL))
        site_drop_all(&server->site, SITE_PAGE);
    site_drop_all(&server->site, SITE_OSCQUERY);
    certificate_destroy(server->site.certificate);
    server->site.certificate = certificate;
    server->options = *options;
    osc_socket_review_options(&server->udp);
    return true;
}

static void assemble(struct server *server, const struct server_setup *setup)
{
    server->loop = setup->loop;
    server->log = setup->log;
    server->options = *setup->options;
    const struct gj_control_observer observer = {
        server,           on_values_changed, on_provider_changed,
        on_token_changed, on_ramp_started,   loop_now_s,
    };
    gj_control_init(&server->control, setup->provider, &observer, setup->values, setup->token);
    osc_socket_init(&server->udp, &server->control, &server->options, setup->log);
    server->feed.control = &server->control;
    server->feed.n_osc_subscribers = &server->udp.osc.output.n_subscribers;
    server->site = (struct site){
        .options = &server->options,
        .osc_address = server_osc_address(server),
        .control = &server->control,
        .feed = &server->feed,
        .osc = &server->udp.osc,
        .log = setup->log,
    };
    server->page =
        (struct listener){.type = SOCK_STREAM, .on_readable = accept_page, .context = server};
    server->oscquery = server->page;
    server->oscquery.on_readable = accept_oscquery;
}

static bool start_timers(struct server *server, struct gj_error *error)
{
    server->gather = loop_timer(server->loop, on_gather, server);
    server->each_second = loop_timer(server->loop, on_each_second, server);
    server->ramp_step = loop_timer(server->loop, on_ramp_step, server);
    if (!server->gather || !server->each_second || !server->ramp_step ||
        !osc_socket_start(&server->udp, server->loop))
        return gj_fail(error, "cannot make a timer");
    loop_timer_set(server->each_second, 1);
    return true;
}

struct server *server_create(const struct server_setup *setup, struct gj_error *error)
{
    struct server *server = calloc(1, sizeof *server);
    if (!server) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    assemble(server, setup);
    if (read_certificate(setup->options, &server->site.certificate, error) &&
        open_listeners(server, setup->options->http, setup->options->osc, error) &&
        site_open(&server->site, server->loop, error) && start_timers(server, error))
        return server;
    server_destroy(server);
    return NULL;
}

void server_destroy(struct server *server)
{
    if (!server)
        return;
    close_listeners(server);
    site_close(&server->site);
    gj_control_close(&server->control);
    gj_feed_close(&server->feed);
    certificate_destroy(server->site.certificate);
    osc_socket_stop(&server->udp);
    loop_cancel(server->gather);
    loop_cancel(server->ramp_step);
    loop_cancel(server->each_second);
    free(server);
}
