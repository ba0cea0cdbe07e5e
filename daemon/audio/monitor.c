#include "daemon/audio/monitor.h"

#include "lab/measure/diagnosis.h"
#include "lab/measure/meters.h"

#include <math.h>

static const double watched_period_s = 1.0 / 30;
static const double idle_period_s = 0.2;
static const double load_time_s = 0.5;
static const double aim_timeout_s = 15;
static const double pause_s = 6;      // longer than a voice outside the beam is remembered
static const double search_s = 1.5;   // for a talker in a beam that has just been turned
static const double gone_s = 0.5;     // of silence from the microphones
static const double hushing_s = 0.25; // until the demo's rival has left the engine's frames

static void publish_audio(struct monitor *monitor)
{
    const struct tap_block *block = &monitor->block;
    struct server_audio_frame frames[TAP_BLOCK_FRAMES];
    for (size_t i = 0; i < block->n_frames; i++)
        frames[i] = (struct server_audio_frame){
            .in = {block->channels[TAP_IN_1][i], block->channels[TAP_IN_2][i]},
            .out = block->channels[TAP_OUT][i],
            .noise = block->channels[TAP_NOISE][i]};
    server_publish_audio(monitor->setup.server, frames, block->n_frames, monitor->pipeline->rate);
}

static void feed_meters(struct monitor *monitor)
{
    const struct gj_settings *settings = &monitor->setup.store->state.values.globals;
    const struct tap_block *tap = &monitor->block;
    const bool demo = monitor->pipeline->demo;
    struct gj_meter_block block = {
        .n_frames = tap->n_frames,
        .dry = tap->channels[TAP_DRY],
        .out = tap->channels[TAP_OUT],
        .cleaned = tap->channels[TAP_CLEANED],
        .muted = settings->mute,
        .bypassed = settings->bypass,
        .noise_dry = demo ? tap->channels[TAP_SLAVE_DRY] : NULL,
        .noise_cleaned = demo ? tap->channels[TAP_SLAVE_CLEANED] : NULL,
    };
    for (int i = 0; i < monitor->pipeline->n_inputs; i++)
        block.in[i] = tap->channels[TAP_IN_1 + i];
    gj_meters_feed(monitor->meters, &block);
}

// Since the last call: the server did not call for it, or the tap was full.
static double count_missing_s(struct monitor *monitor)
{
    const uint64_t not_tapped = monitor->pipeline->frames_not_tapped;
    const double missed_s = backend_pulse(monitor->setup.backend).missed_s;
    const double missing_s =
        missed_s - monitor->missed_s_seen +
        (double)(not_tapped - monitor->not_tapped_seen) / monitor->pipeline->rate;
    monitor->not_tapped_seen = not_tapped;
    monitor->missed_s_seen = missed_s;
    return missing_s;
}

// Returns the seconds of audio that it took.
static double empty_tap(struct monitor *monitor)
{
    struct pipeline *pipeline = monitor->pipeline;
    const bool begun = recorder_note_gap(monitor->setup.recorder, count_missing_s(monitor));
    size_t n_frames = 0;
    // Bounded, since a freewheeling server fills the tap as fast as it is emptied.
    while (n_frames < pipeline->tap[0].capacity && pipeline_read_tap(pipeline, &monitor->block)) {
        n_frames += monitor->block.n_frames;
        feed_meters(monitor);
        recorder_feed(monitor->setup.recorder, &monitor->block);
        if (server_wants_audio(monitor->setup.server))
            publish_audio(monitor);
    }
    // A pause before a recording's first frame, such as a rest, is no gap in it.
    if (!begun)
        count_missing_s(monitor);
    return (double)n_frames / pipeline->rate;
}

static void measure_load(struct monitor *monitor)
{
    const uint64_t frames = monitor->pipeline->frames, busy_ns = monitor->pipeline->busy_ns;
    const double audio_s = (double)(frames - monitor->frames_seen) / monitor->pipeline->rate;
    if (audio_s <= 0)
        return;
    const double load = fmin(1, 1e-9 * (double)(busy_ns - monitor->busy_ns_seen) / audio_s);
    monitor->history.load += (1 - exp(-audio_s / load_time_s)) * (load - monitor->history.load);
    monitor->frames_seen = frames;
    monitor->busy_ns_seen = busy_ns;
}

static void note_clip(struct audio_history *history, enum own_port port, struct gj_level level)
{
    if (!level.clipped)
        return;
    history->clips[port]++;
    history->clipped_s[port] = loop_now_s();
}

static void note_levels(struct audio_history *history, const struct gj_meter_figures *figures,
                        int n_inputs, double audio_s)
{
    note_clip(history, PORT_OUT, figures->out);
    for (int i = 0; i < n_inputs; i++) {
        const bool silent = figures->in[i].peak_db < GJ_SILENCE_DB;
        history->silent_for_s[i] = silent ? history->silent_for_s[i] + audio_s : 0;
        note_clip(history, input_port(i), figures->in[i]);
    }
}

static void note_talker(struct audio_history *history, const struct gj_report *report,
                        double audio_s)
{
    history->wordless_for_s = report->talking ? 0 : history->wordless_for_s + audio_s;
    history->beam_is_empty = history->wordless_for_s > (report->talker_found ? pause_s : search_s);
}

// A gain in talker-to-noise ratio needs a talker who is kept, and the last one must not linger.
static bool has_gain(const struct monitor *monitor, const struct gj_report *report)
{
    const struct audio_history *history = &monitor->history;
    bool any_sound = false;
    for (int i = 0; i < monitor->pipeline->n_inputs; i++)
        any_sound |= history->silent_for_s[i] < gone_s;
    const bool voice_lost =
        report->outside.heard && !report->outside.kept && history->beam_is_empty;
    return !voice_lost && any_sound;
}

static void follow_audio(struct monitor *monitor)
{
    const double audio_s = empty_tap(monitor);
    if (audio_s == 0)
        return;
    const struct gj_meter_figures figures = gj_meters_read(monitor->meters);
    const struct gj_report *report = gj_driver_report(monitor->pipeline->driver);
    measure_load(monitor);
    note_levels(&monitor->history, &figures, monitor->pipeline->n_inputs, audio_s);
    note_talker(&monitor->history, report, audio_s);
    monitor->history.resets += report->resets - monitor->resets_seen;
    monitor->resets_seen = report->resets;
    store_offer_calibration(monitor->setup.store, tuner_calibration(monitor->setup.tuner), false);
    struct gj_meter_reading reading =
        gj_meter_reading_make(&figures, report, monitor->history.load);
    reading.n_inputs = monitor->pipeline->n_inputs;
    reading.gain_known = reading.gain_known && has_gain(monitor, report);
    server_publish_meters(monitor->setup.server, &reading);
}

static void hush_demo(const struct monitor *monitor, bool hushed)
{
    if (monitor->pipeline && monitor->pipeline->demo)
        gj_demo_hush(monitor->pipeline->demo, hushed);
}

static struct gj_reply *end_aim(struct monitor *monitor)
{
    struct gj_reply *reply = monitor->aim_reply;
    monitor->aim_reply = NULL;
    hush_demo(monitor, false);
    return reply;
}

static void follow_aim(struct monitor *monitor)
{
    const double waited_s = loop_now_s() - monitor->aim_asked_s;
    if (waited_s > aim_timeout_s) {
        gj_reply_refuse(end_aim(monitor), "the audio stopped while aiming");
        return;
    }
    struct gj_driver *driver = monitor->pipeline->driver;
    const struct gj_aim aim = gj_driver_report(driver)->aim;
    if (!monitor->aim_started) {
        monitor->aims_seen = aim.count;
        monitor->aim_started = !monitor->pipeline->demo || waited_s > hushing_s;
        if (monitor->aim_started)
            gj_driver_aim(driver);
    } else if (aim.count != monitor->aims_seen && !aim.found) {
        gj_reply_refuse(end_aim(monitor), "no clear direction was heard; speak up, or come closer");
    } else if (aim.count != monitor->aims_seen) {
        gj_reply_result(end_aim(monitor),
                        json_pack("{sf sf}", "steer_deg", round(aim.steer_deg * 10.0) / 10,
                                  "spacing_cm", round(aim.spacing_cm * 100.0) / 100));
    }
}

void monitor_poll(struct monitor *monitor)
{
    if (monitor->meters)
        follow_audio(monitor);
}

static void on_timer(void *context)
{
    struct monitor *monitor = context;
    const struct server *server = monitor->setup.server;
    monitor_poll(monitor);
    if (monitor->aim_reply)
        follow_aim(monitor);
    const bool watched = server_wants_meters(server) || server_wants_audio(server);
    loop_timer_set(monitor->timer, watched ? watched_period_s : idle_period_s);
    backend_keep_awake(monitor->setup.backend,
                       watched || monitor->aim_reply || recorder_is_busy(monitor->setup.recorder));
}

void monitor_aim(struct monitor *monitor, struct gj_reply *reply)
{
    if (monitor->aim_reply) {
        gj_reply_refuse(reply, "the beam is being aimed already");
        return;
    }
    monitor->aim_reply = reply;
    monitor->aim_asked_s = loop_now_s();
    monitor->aim_started = false;
    hush_demo(monitor, true);
    follow_aim(monitor);
}

void monitor_follow_pipeline(struct monitor *monitor)
{
    recorder_end(monitor->setup.recorder, "the rate, the period or the inputs changed");
    gj_meters_destroy(monitor->meters);
    monitor->pipeline = tuner_pipeline(monitor->setup.tuner);
    monitor->meters = monitor->pipeline ? gj_meters_create(monitor->pipeline->rate) : NULL;
    if (monitor->pipeline) {
        const struct gj_geometry *geometry = &monitor->pipeline->geometry;
        server_set_array(monitor->setup.server, geometry->count > 2 ? geometry : NULL);
    }
    monitor->frames_seen = monitor->busy_ns_seen = monitor->not_tapped_seen = 0;
    monitor->resets_seen = 0;
    monitor->aim_asked_s = -INFINITY; // the new engine knows of no aiming
}

bool monitor_open(struct monitor *monitor, const struct monitor_setup *setup,
                  struct gj_error *error)
{
    monitor->setup = *setup;
    monitor->history = (struct audio_history){0};
    for (int port = 0; port < N_OWN_PORTS; port++)
        monitor->history.clipped_s[port] = -INFINITY;
    monitor->timer = loop_timer(setup->loop, on_timer, monitor);
    if (!monitor->timer)
        return gj_fail(error, "cannot make a timer");
    loop_timer_set(monitor->timer, idle_period_s);
    monitor_follow_pipeline(monitor);
    return true;
}

void monitor_close(struct monitor *monitor)
{
    loop_cancel(monitor->timer);
    gj_meters_destroy(monitor->meters);
}
