#include "daemon/daemon.h"

#include "daemon/answers.h"
#include "daemon/config/overrides.h"
#include "daemon/log.h"
#include "daemon/relaunch.h"
#include "daemon/status.h"
#include "protocol/stored/weights_file.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

static const double disk_patience_s = 10;
static const double systemd_patience_s = 1;

// For the next start.
static void remember_choice(struct store *store, const struct choice *choice)
{
    struct choice *saved = &store->state.chosen;
    const struct port_list *inputs = choice->inputs.count ? &choice->inputs : &saved->inputs;
    if (port_list_equal(inputs, &saved->inputs) && choice->by_user == saved->by_user &&
        port_list_equal(&choice->favourite, &saved->favourite))
        return;
    *saved = (struct choice){*inputs, choice->favourite, choice->by_user, 0};
    store_touch(store, STATE_WIRING);
}

// The talker was established for a certain pair.
static void follow_inputs(struct daemon *daemon, const struct backend_view *view)
{
    struct state *state = &daemon->store.state;
    if (view->survey)
        remember_choice(&daemon->store, &view->choice);
    struct port_list inputs = {.count = 2};
    for (int i = 0; i < 2; i++) {
        const char *peer = json_string_value(json_array_get(view->peers[PORT_IN_1 + i], 0));
        const struct foreign_port *port = peer ? survey_find(view->survey, peer) : NULL;
        if (!port)
            return;
        snprintf(inputs.names[i], PORT_NAME_SIZE, "%s", foreign_port_lasting_name(port));
        log_tame(inputs.names[i]);
    }
    if (daemon->options.demo || port_list_equal(&inputs, &state->calibrated))
        return;
    if (state->calibrated.count)
        tuner_forget_talker(daemon->tuner);
    state->calibrated = inputs;
}

static void on_jack_change(void *context)
{
    struct daemon *daemon = context;
    const struct backend_view *jack = backend_view(daemon->backend);
    if (!daemon->started)
        return;
    if (!jack->connected) {
        monitor_poll(&daemon->monitor);
        recorder_end(&daemon->recorder, "the JACK server went away");
    }
    tuner_follow_jack(daemon->tuner);
    follow_inputs(daemon, jack);
    status_log_inputs(daemon);
    if (jack->connected && daemon->early_lambda) {
        server_change(daemon->server, daemon->early_lambda);
        daemon->early_lambda = NULL;
    }
    if (jack->connected != (daemon->health.rate > 0))
        status_review(daemon);
    server_refresh(daemon->server);
}

static void on_jack_spent(void *context, const char *trouble)
{
    struct daemon *daemon = context;
    log_say(LOG_WARNING, "the JACK library %s; starting afresh", trouble);
    daemon->relaunching = true;
    loop_stop(daemon->loop);
}

static void on_pipeline(void *context)
{
    struct daemon *daemon = context;
    if (!daemon->started)
        return;
    monitor_follow_pipeline(&daemon->monitor);
    server_refresh(daemon->server);
}

static void on_reshape(void *context, json_t *change)
{
    struct daemon *daemon = context;
    server_change(daemon->server, change);
}

static void on_signal(void *context)
{
    struct daemon *daemon = context;
    struct signalfd_siginfo signal;
    if (read(daemon->signal_fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGHUP)
        reload_options(daemon);
    else
        loop_stop(daemon->loop);
}

// Before any thread starts, so that they all inherit the mask.
static bool open_loop(struct daemon *daemon, struct gj_error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    daemon->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (!(daemon->loop = loop_create(error)))
        return false;
    return (daemon->signal_fd >= 0 &&
            loop_watch(daemon->loop, daemon->signal_fd, on_signal, daemon)) ||
           gj_fail(error, "cannot watch for signals: %s", strerror(errno));
}

static json_t *describe_weights(const char *path, const char *name)
{
    (void)path;
    return json_stringn(name, strlen(name) - strlen(GJ_WEIGHTS_SUFFIX));
}

static bool open_state_folder(struct daemon *daemon, struct gj_error *error)
{
    const char *folder = daemon->store.folder;
    return (daemon->disk = worker_create(daemon->loop, "gjbeam-disk", error)) &&
           store_open(&daemon->store, daemon->options.state_dir, daemon->options.demo, daemon->loop,
                      daemon->disk, error) &&
           pairing_open(&daemon->pairing, folder, daemon->disk, error) &&
           listing_open(&daemon->weights, folder, GJ_WEIGHTS_FOLDER, GJ_WEIGHTS_SUFFIX,
                        describe_weights, daemon->loop, daemon->disk, error) &&
           recorder_open(&daemon->recorder, folder, daemon->loop, daemon->disk, error);
}

static bool open_backend(struct daemon *daemon, struct gj_error *error)
{
    const struct backend_setup setup = {.loop = daemon->loop,
                                        .name = daemon->options.name,
                                        .choose_inputs = !daemon->options.demo,
                                        .chosen_before = &daemon->store.state.chosen,
                                        .wiring = &daemon->store.state.wiring,
                                        .on_change = on_jack_change,
                                        .on_spent = on_jack_spent,
                                        .context = daemon};
    if (!(daemon->backend = backend_create(&setup, error)))
        return false;
    backend_await_first_attempt(daemon->backend);
    // A desktop often has jackd's library as the system's, and only PipeWire running.
    if (daemon->store.state.wiring.microphone && !backend_view(daemon->backend)->connected &&
        backend_overlooks_pipewire())
        relaunch_through("pw-jack", daemon->argv);
    return true;
}

static enum exit_code open_tuner(struct daemon *daemon, bool resumed, struct gj_error *error)
{
    const struct options *options = &daemon->options;
    const bool tuned = !resumed && (options->preset || options->n_assignments > 0);
    const struct gj_geometry *geometry = &backend_view(daemon->backend)->layout.geometry;
    if (tuned && !overrides_tune(options, tuner_rate(daemon->backend), geometry,
                                 &daemon->store.state, error))
        return EXIT_USAGE;
    if (tuned && !backend_view(daemon->backend)->rate)
        daemon->early_lambda = overrides_lambdas(options, &daemon->store.state);

    const struct tuner_setup setup = {.loop = daemon->loop,
                                      .store = &daemon->store,
                                      .backend = daemon->backend,
                                      .demo = options->demo,
                                      .scene = options->scene,
                                      .on_pipeline = on_pipeline,
                                      .on_reshape = on_reshape,
                                      .context = daemon};
    if (!(daemon->tuner = tuner_create(&setup, error)))
        return EXIT_FAILED;
    // Saved settings that cannot run give way to the default filter. Those just asked for do not.
    const char *trouble = tuner_trouble(daemon->tuner);
    const bool runs = tuner_pipeline(daemon->tuner);
    gj_fail(error, "%s", trouble);
    if (!runs && options->demo)
        return EXIT_FAILED;
    return runs && tuned && trouble[0] ? EXIT_USAGE : EXIT_OK;
}

static bool open_server(struct daemon *daemon, struct gj_error *error)
{
    const struct gj_provider provider = answers_of(daemon);
    const struct server_setup setup = {.loop = daemon->loop,
                                       .options = &daemon->options.server,
                                       .provider = &provider,
                                       .values = &daemon->store.state.values,
                                       .token = &daemon->pairing.token,
                                       .log = log_text};
    if (!status_open(daemon, error) || !(daemon->server = server_create(&setup, error)))
        return false;
    const struct monitor_setup monitor = {daemon->loop,  daemon->server,    daemon->backend,
                                          daemon->tuner, &daemon->recorder, &daemon->store};
    return monitor_open(&daemon->monitor, &monitor, error);
}

static enum exit_code start(struct daemon *daemon, struct gj_error *error)
{
    if (!open_loop(daemon, error) || !open_state_folder(daemon, error))
        return EXIT_FAILED;
    const bool resumed = relaunch_resume(&daemon->store.state);
    const bool had_microphone =
        daemon->store.state.wiring.microphone || daemon->options.microphone_given;
    if (!resumed)
        overrides_wire(&daemon->options, &daemon->store.state);
    if (!open_backend(daemon, error))
        return EXIT_FAILED;
    const enum exit_code code = open_tuner(daemon, resumed, error);
    if (code != EXIT_OK)
        return code;
    if (!open_server(daemon, error) ||
        !autostart_open(&daemon->autostart, &daemon->options, daemon->loop, error))
        return EXIT_FAILED;

    daemon->started = true;
    if (had_microphone && !daemon->store.state.wiring.microphone)
        backend_withdraw_microphone(daemon->backend);
    store_touch(&daemon->store, STATE_SETTINGS);
    store_touch(&daemon->store, STATE_WIRING);
    store_confirm(&daemon->store, NULL);
    follow_inputs(daemon, backend_view(daemon->backend));
    pairing_announce(&daemon->pairing, daemon->server, daemon->options.server.tls_cert[0]);
    worker_wait(daemon->disk, disk_patience_s);
    worker_wait(daemon->store.mute.worker, disk_patience_s);
    log_addresses(daemon);
    status_review(daemon);
    status_log_inputs(daemon);
    sd_notify(0, "READY=1");
    return EXIT_OK;
}

// False if the disk does not answer.
static bool save_all(struct daemon *daemon)
{
    if (!daemon->started)
        return worker_wait(daemon->disk, disk_patience_s);
    monitor_poll(&daemon->monitor);
    recorder_end(&daemon->recorder,
                 daemon->relaunching ? "the daemon started afresh" : "the daemon was stopped");
    if (tuner_report(daemon->tuner))
        store_offer_calibration(&daemon->store, tuner_calibration(daemon->tuner), true);
    // A file that is being written gets its newer contents only afterwards.
    if (!worker_wait(daemon->store.mute.worker, disk_patience_s) ||
        !worker_wait(daemon->disk, disk_patience_s))
        return false;
    store_flush(&daemon->store);
    return worker_wait(daemon->disk, disk_patience_s);
}

static void destroy(struct daemon *daemon)
{
    status_close(daemon);
    monitor_close(&daemon->monitor);
    server_destroy(daemon->server);
    tuner_destroy(daemon->tuner);
    backend_destroy(daemon->backend);
    recorder_close(&daemon->recorder);
    listing_close(&daemon->weights);
    store_close(&daemon->store);
    worker_destroy(daemon->disk);
    worker_destroy(daemon->autostart.worker);
    loop_destroy(daemon->loop);
    json_decref(daemon->early_lambda);
}

enum exit_code daemon_run(struct daemon *daemon)
{
    struct gj_error error;
    enum exit_code code = start(daemon, &error);
    if (code != EXIT_OK) {
        log_text(LOG_ERR, error.text);
    } else if (!loop_run(daemon->loop)) {
        log_text(LOG_ERR, "the event loop has failed");
        code = EXIT_FAILED;
    }
    if (daemon->relaunching) {
        save_all(daemon);
        relaunch(daemon->argv, &daemon->store.state);
        _exit(EXIT_HUNG);
    }

    sd_notify(0, "STOPPING=1");
    const bool tuner_stopped = tuner_stop(daemon->tuner);
    const bool saved = save_all(daemon);
    // A thread that is stuck still uses its memory, so then the system must clean up.
    if (!backend_close(daemon->backend) || !tuner_stopped || !saved ||
        !worker_wait(daemon->autostart.worker, systemd_patience_s))
        _exit(code);
    destroy(daemon);
    return code;
}
