#include "daemon/status.h"

#include "daemon/checks.h"
#include "daemon/log.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <systemd/sd-daemon.h>

static const double review_period_s = 1;

static json_t *run_checks(struct daemon *daemon)
{
    const struct client *client = connection_client(daemon->connection);
    const unsigned xruns = client->xruns;
    if (xruns != daemon->health.xruns)
        daemon->health.xrun_s = loop_now_s();
    daemon->health.xruns = xruns;

    const struct facts facts = {
        .now_s = loop_now_s(),
        .before = daemon->health.checks,
        .demo = daemon->options.demo,
        .jack = connection_view(daemon->connection),
        .wiring = &daemon->store.state.wiring,
        .stalled = connection_is_stalled(daemon->connection),
        .running = client->audio_tid != 0,
        .realtime = client_is_realtime(client),
        .xrun_s = daemon->health.xrun_s,
        .report = tuner_report(daemon->tuner),
        .history = &daemon->monitor.history,
        .muted = daemon->store.state.values.globals.mute,
        .has_pipeline = tuner_pipeline(daemon->tuner) != NULL,
        .tuner_trouble = tuner_trouble(daemon->tuner),
        .recorder_trouble = daemon->recorder.trouble.text,
        .set_aside = daemon->store.set_aside.text,
        .save_failure = daemon->store.failure.text[0] ? daemon->store.failure.text
                                                      : daemon->pairing.failure.text,
    };
    return checks_run(&facts);
}

static json_t *copy_names(const json_t *names)
{
    return names ? json_deep_copy(names) : json_array();
}

static json_t *describe_wiring(const struct daemon *daemon, const struct jack_view *jack)
{
    const struct wiring *wiring = &daemon->store.state.wiring;
    const struct port_list *picked = &wiring->sides[WIRING_INPUTS];
    json_t *inputs = json_array();
    for (int i = 0; i < 2; i++) {
        const char *peer = json_string_value(json_array_get(jack->peers[PORT_IN_1 + i], 0));
        json_array_append_new(inputs, json_string(picked->count ? picked->names[i]
                                                  : peer        ? peer
                                                                : ""));
    }
    return json_pack("{so so sb s{so so so so}}", "inputs", inputs, "outputs",
                     port_list_to_json(&wiring->sides[WIRING_OUTPUTS]), "automatic",
                     picked->count == 0, "connected", "in_1", copy_names(jack->peers[PORT_IN_1]),
                     "in_2", copy_names(jack->peers[PORT_IN_2]), "out",
                     copy_names(jack->peers[PORT_OUT]), "noise",
                     copy_names(jack->peers[PORT_NOISE]));
}

json_t *status_to_json(struct daemon *daemon)
{
    const struct jack_view *jack = connection_view(daemon->connection);
    const struct client *client = connection_client(daemon->connection);
    const struct audio_history *history = &daemon->monitor.history;
    const int rate = tuner_rate(daemon->connection);
    const int delay = gj_settings_delay_frames(&daemon->store.state.values.globals, rate);

    json_t *status = json_pack("{ss ss sb}", "version", PACKAGE_VERSION, "name",
                               jack->connected ? jack->client_name : daemon->options.name, "demo",
                               daemon->options.demo);
    json_object_set_new(status, "jack",
                        json_pack("{sb si si sb}", "connected", jack->connected, "rate", rate,
                                  "period", jack->period, "realtime", client_is_realtime(client)));
    json_object_set_new(status, "latency_ms", json_real(round(1e5 * delay / rate) / 100));
    json_object_set_new(status, "load",
                        json_real(jack->connected ? round(history->load * 1e4) / 1e4 : 0));
    json_object_set_new(status, "xruns", json_integer(client->xruns));
    json_object_set_new(status, "resets", json_integer((json_int_t)history->resets));
    json_object_set_new(status, "clips",
                        json_pack("{sI sI sI}", "in_1", (json_int_t)history->clips[PORT_IN_1],
                                  "in_2", (json_int_t)history->clips[PORT_IN_2], "out",
                                  (json_int_t)history->clips[PORT_OUT]));
    json_object_set_new(status, "checks", run_checks(daemon));
    json_object_set_new(status, "wiring", describe_wiring(daemon, jack));
    json_object_set_new(status, "ports",
                        json_pack("{so so}", "sources", copy_names(jack->ports[WIRING_INPUTS]),
                                  "sinks", copy_names(jack->ports[WIRING_OUTPUTS])));
    json_object_set_new(status, "recording", recorder_status(&daemon->recorder));
    return status;
}

static void log_server(struct health *health, const struct jack_view *jack)
{
    const int rate = jack->connected ? jack->rate : 0;
    if (rate && (rate != health->rate || jack->period != health->period))
        log_say(LOG_INFO, "connected to JACK as %s, at %d Hz with a period of %d frames",
                jack->client_name, rate, jack->period);
    health->rate = rate;
    health->period = jack->period;
}

static void tell_systemd(struct daemon *daemon)
{
    struct health *health = &daemon->health;
    const char *worst =
        json_string_value(json_object_get(json_array_get(health->checks, 0), "text"));
    char line[sizeof health->line];
    if (health->rate)
        snprintf(line, sizeof line, "Running %s at %d Hz, period %d.%s%s",
                 daemon->store.state.values.globals.filter->name, health->rate, health->period,
                 worst ? " " : "", worst ? worst : "");
    else
        snprintf(line, sizeof line, "Waiting for JACK. %s", worst ? worst : "");
    log_tame(line);
    if (strcmp(line, health->line) != 0)
        sd_notifyf(0, "STATUS=%s", line);
    memcpy(health->line, line, sizeof line);
}

void status_review(struct daemon *daemon)
{
    struct health *health = &daemon->health;
    json_t *checks = run_checks(daemon);
    log_server(health, connection_view(daemon->connection));
    checks_log_changes(health->checks, checks);
    json_decref(health->checks);
    health->checks = checks;
    tell_systemd(daemon);
}

static void on_timer(void *context)
{
    struct daemon *daemon = context;
    status_review(daemon);
    pairing_save(&daemon->pairing);
    // That this runs at all shows that the control thread is alive.
    if (sd_watchdog_enabled(0, NULL) > 0 && !connection_is_stuck(daemon->connection))
        sd_notify(0, "WATCHDOG=1");
}

bool status_open(struct daemon *daemon, struct gj_error *error)
{
    struct health *health = &daemon->health;
    *health =
        (struct health){.timer = loop_timer(daemon->loop, on_timer, daemon), .xrun_s = -INFINITY};
    if (!health->timer)
        return gj_fail(error, "cannot make a timer");
    uint64_t watchdog_us;
    const bool watched = sd_watchdog_enabled(0, &watchdog_us) > 0;
    loop_timer_set(health->timer,
                   MIN(review_period_s, watched ? 1e-6 * (double)watchdog_us / 3 : INFINITY));
    return true;
}

void status_close(struct daemon *daemon)
{
    loop_cancel(daemon->health.timer);
    json_decref(daemon->health.checks);
}
