#include "daemon/status.h"

#include "daemon/checks.h"
#include "daemon/log.h"
#include "dsp/parameters/arrays.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <systemd/sd-daemon.h>

static const double review_period_s = 1;

static const char *save_failure(const struct daemon *daemon)
{
    const struct store *store = &daemon->store;
    return store->mute.failure.text[0] ? store->mute.failure.text
           : store->failure.text[0]    ? store->failure.text
                                       : daemon->pairing.failure.text;
}

static double watch_feed(struct daemon *daemon)
{
    struct health *health = &daemon->health;
    const struct backend_view *jack = backend_view(daemon->backend);
    const struct gj_report *report = tuner_report(daemon->tuner);
    json_t *left = jack->peers[PORT_SPEAKER_1], *right = jack->peers[PORT_SPEAKER_2];
    json_t *feed = json_pack("[O? O?]", left, right);
    if (!json_equal(feed, health->feed) || !report || jack->resting ||
        json_array_size(left) + json_array_size(right) == 0) {
        health->feed_since_s = loop_now_s();
        health->feed_played = false;
    } else {
        health->feed_played |= report->echo.playing;
    }
    json_decref(health->feed);
    health->feed = feed;
    return health->feed_played ? 0 : loop_now_s() - health->feed_since_s;
}

static json_t *run_checks(struct daemon *daemon)
{
    const struct backend_pulse pulse = backend_pulse(daemon->backend);
    if (pulse.xruns != daemon->health.xruns)
        daemon->health.xrun_s = loop_now_s();
    daemon->health.xruns = pulse.xruns;

    const double feed_silent_s = watch_feed(daemon);
    const struct pipeline *pipeline = tuner_pipeline(daemon->tuner);
    const struct facts facts = {
        .now_s = loop_now_s(),
        .before = daemon->health.checks,
        .demo = daemon->options.demo,
        .jack = backend_view(daemon->backend),
        .wiring = &daemon->store.state.wiring,
        .pulse = pulse,
        .xrun_s = daemon->health.xrun_s,
        .feed_silent_s = feed_silent_s,
        .report = tuner_report(daemon->tuner),
        .history = &daemon->monitor.history,
        .muted = daemon->store.state.values.globals.mute,
        .muted_in_doubt = daemon->store.muted_in_doubt,
        .n_inputs = pipeline ? pipeline->n_inputs : 0,
        .lightened = tuner_is_lightened(daemon->tuner),
        .feedback = daemon->store.state.values.globals.feedback,
        .tuner_trouble = tuner_trouble(daemon->tuner),
        .recorder_trouble = daemon->recorder.trouble.text,
        .set_aside = daemon->store.set_aside.text,
        .save_failure = save_failure(daemon),
    };
    return checks_run(&facts);
}

// The first, if there are several; "" if there is none.
static const char *input_peer(const struct backend_view *jack, int input)
{
    const char *peer = json_string_value(json_array_get(jack->peers[input_port(input)], 0));
    return peer ? peer : "";
}

// The names in `ports` of those that the wiring knows by another.
static json_t *describe_aliases(const struct wiring *wiring, const struct survey *survey)
{
    json_t *aliases = json_object();
    for (int side = 0; side < N_WIRING_SIDES; side++) {
        for (int i = 0; i < wiring->sides[side].count; i++) {
            const char *name = wiring->sides[side].names[i];
            const struct foreign_port *port = survey_find(survey, name);
            if (port && strcmp(port->texts[TEXT_NAME], name) != 0)
                json_object_set_new(aliases, name, json_string(port->texts[TEXT_NAME]));
        }
    }
    return aliases;
}

static struct port_list input_peers(const struct backend_view *jack, int count)
{
    struct port_list peers = {.count = count};
    for (int i = 0; i < count; i++)
        snprintf(peers.names[i], PORT_NAME_SIZE, "%s", input_peer(jack, i));
    return peers;
}

static int count_microphones(const struct daemon *daemon, const struct backend_view *jack)
{
    const struct pipeline *pipeline = tuner_pipeline(daemon->tuner);
    if (daemon->options.demo)
        return pipeline ? pipeline->n_inputs : 2;
    return jack->one_microphone ? 1 : MAX(2, jack->layout.geometry.count);
}

static json_t *describe_array(const struct daemon *daemon, const struct backend_view *jack)
{
    const char *running = jack->layout.array;
    json_t *devices = json_array();
    for (size_t i = 0; i < gj_device_count; i++)
        json_array_append_new(devices, json_pack("{ss ss}", "name", gj_devices[i].name, "summary",
                                                 gj_devices[i].summary));
    return json_pack("{ss ss? so}", "given", daemon->store.state.wiring.array, "running",
                     running[0] ? running : NULL, "devices", devices);
}

static json_t *describe_wiring(const struct daemon *daemon, const struct backend_view *jack)
{
    const struct wiring *wiring = &daemon->store.state.wiring;
    const bool automatic = wiring->sides[WIRING_INPUTS].count == 0;
    json_t *connected = json_object();
    for (int own = 0; own < count_own_ports(jack->layout.n_ports); own++)
        json_object_set_new(connected, own_port_names[own],
                            jack->peers[own] ? json_deep_copy(jack->peers[own]) : json_array());
    json_t *json =
        json_pack("{sb sb si so so}", "automatic", automatic, "fallback", wiring->fallback,
                  "microphones", count_microphones(daemon, jack), "connected", connected, "aliases",
                  describe_aliases(wiring, jack->survey));
    for (int side = 0; side < N_WIRING_SIDES; side++)
        json_object_set_new(json, wiring_side_names[side], port_list_to_json(&wiring->sides[side]));
    const struct port_list peers = input_peers(jack, jack->layout.n_ports);
    if (automatic)
        json_object_set_new(json, wiring_side_names[WIRING_INPUTS], port_list_to_json(&peers));
    return json;
}

static json_t *describe_microphone(const struct daemon *daemon, const struct backend_view *jack)
{
    const bool available = backend_is_pipewire();
    return json_pack("{sb ss+ sb ss sb}", "on", daemon->store.state.wiring.microphone, "name",
                     daemon->options.name, MICROPHONE_SUFFIX, "available", available, "reason",
                     available ? "" : CHECKS_NO_MICROPHONE, "in_use", jack->microphone_in_use);
}

static json_t *describe_scene(const struct daemon *daemon)
{
    if (!daemon->options.demo)
        return json_null();
    json_t *choices = json_array();
    for (int scene = 0; scene < GJ_DEMO_SCENES; scene++)
        json_array_append_new(choices, json_pack("{ss ss}", "name", gj_demo_scene_names[scene],
                                                 "summary", gj_demo_scene_descriptions[scene]));
    return json_pack("{ss so}", "name", gj_demo_scene_names[tuner_scene(daemon->tuner)], "choices",
                     choices);
}

static json_t *describe_clips(const struct audio_history *history, int n_inputs)
{
    json_t *clips = json_object();
    for (int i = 0; i <= n_inputs; i++) {
        const enum own_port port = i < n_inputs ? input_port(i) : PORT_OUT;
        json_object_set_new(clips, own_port_names[port],
                            json_integer((json_int_t)history->clips[port]));
    }
    return clips;
}

json_t *status_to_json(struct daemon *daemon)
{
    const struct backend_view *jack = backend_view(daemon->backend);
    const struct backend_pulse pulse = backend_pulse(daemon->backend);
    const struct audio_history *history = &daemon->monitor.history;
    const int rate = tuner_rate(daemon->backend);
    const int delay = gj_settings_delay_frames(&daemon->store.state.values.globals, rate);

    json_t *status = json_pack("{ss ss sb}", "version", PACKAGE_VERSION, "name",
                               jack->connected ? jack->client_name : daemon->options.name, "demo",
                               daemon->options.demo);
    json_object_set_new(status, "jack",
                        json_pack("{sb si si sb sb sb}", "connected", jack->connected, "rate", rate,
                                  "period", jack->period, "realtime", pulse.realtime, "pipewire",
                                  backend_is_pipewire(), "resting", jack->resting));
    json_object_set_new(status, "latency_ms", json_real(round(1e5 * delay / rate) / 100));
    json_object_set_new(
        status, "load",
        json_real(jack->connected && !jack->resting ? round(history->load * 1e4) / 1e4 : 0));
    json_object_set_new(status, "xruns", json_integer(pulse.xruns));
    json_object_set_new(status, "resets", json_integer((json_int_t)history->resets));
    json_object_set_new(status, "clips", describe_clips(history, jack->layout.n_ports));
    json_object_set_new(status, "checks", run_checks(daemon));
    json_object_set_new(status, "wiring", describe_wiring(daemon, jack));
    json_object_set_new(status, "array", describe_array(daemon, jack));
    json_object_set_new(status, "ports",
                        json_pack("{so so}", "sources", survey_names(jack->survey, true), "sinks",
                                  survey_names(jack->survey, false)));
    json_object_set_new(status, "microphone", describe_microphone(daemon, jack));
    const enum autostart_state autostart = autostart_look(&daemon->autostart);
    json_object_set_new(status, "autostart",
                        autostart ? json_boolean(autostart == AUTOSTART_ON) : json_null());
    json_object_set_new(status, "scene", describe_scene(daemon));
    json_object_set_new(status, "recording", recorder_status(&daemon->recorder));
    return status;
}

static void log_server(struct health *health, const struct backend_view *jack)
{
    const int rate = jack->connected ? jack->rate : 0;
    if (rate && rate != health->rate)
        log_say(LOG_INFO, "connected to JACK as %s, at %d Hz with a period of %d frames",
                jack->client_name, rate, jack->period);
    // With the microphone, it changes as each call starts and ends.
    else if (rate && jack->period != health->period && !jack->has_microphone)
        log_say(LOG_INFO, "the period is now %d frames", jack->period);
    health->rate = rate;
    health->period = jack->period;
}

void status_log_inputs(struct daemon *daemon)
{
    const struct backend_view *jack = backend_view(daemon->backend);
    const struct port_list inputs = input_peers(jack, count_microphones(daemon, jack));
    char names[GJ_MOST_MICROPHONES * (PORT_NAME_SIZE + 8)] = "";
    // A check tells of one that is not connected.
    bool is_news = !port_list_equal(&inputs, &daemon->health.inputs);
    for (int i = 0, length = 0; i < inputs.count; i++) {
        is_news &= inputs.names[i][0] != '\0';
        length += snprintf(names + length, sizeof names - length, "%s%s",
                           i == 0                 ? ""
                           : i + 1 < inputs.count ? ", "
                                                  : " and ",
                           inputs.names[i]);
    }
    if (is_news)
        log_say(LOG_NOTICE, "the %s now %s%s%s%s", inputs.count == 1 ? "input is" : "inputs are",
                names, jack->layout.array[0] ? ", as the array " : "", jack->layout.array,
                jack->choice.inputs.count && port_list_equal(&inputs, &jack->layout.inputs)
                    ? ", by the automatic choice"
                    : "");
    daemon->health.inputs = inputs;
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
    const struct backend_view *jack = backend_view(daemon->backend);
    log_server(health, jack);
    checks_log_changes(health->checks, checks, jack->connected && !jack->resting);
    json_decref(health->checks);
    health->checks = checks;
    tell_systemd(daemon);
}

static void on_timer(void *context)
{
    struct daemon *daemon = context;
    tuner_watch_load(daemon->tuner);
    status_review(daemon);
    pairing_save(&daemon->pairing);
    mute_mark_save(&daemon->store.mute);
    // That this runs at all shows that the control thread is alive.
    if (sd_watchdog_enabled(0, NULL) > 0 && !backend_pulse(daemon->backend).stuck)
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
    json_decref(daemon->health.feed);
}
