#include "daemon/daemon.h"

#include "daemon/config/overrides.h"
#include "daemon/config/reload.h"
#include "daemon/host.h"
#include "daemon/jack/relaunch.h"
#include "daemon/log.h"
#include "daemon/status.h"
#include "protocol/stored/weights_file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

static const double disk_patience_s = 10;

static void on_jack_change(void *context)
{
    struct daemon *daemon = context;
    const struct jack_view *jack = connection_view(daemon->connection);
    if (!daemon->started)
        return;
    if (!jack->connected) {
        monitor_poll(&daemon->monitor);
        recorder_end(&daemon->recorder, "the JACK server went away");
    }
    tuner_follow_jack(daemon->tuner);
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

static bool open_connection(struct daemon *daemon, struct gj_error *error)
{
    const struct connection_setup setup = {.loop = daemon->loop,
                                           .name = daemon->options.name,
                                           .choose_inputs = !daemon->options.demo,
                                           .wiring = &daemon->store.state.wiring,
                                           .on_change = on_jack_change,
                                           .on_spent = on_jack_spent,
                                           .context = daemon};
    if (!(daemon->connection = connection_create(&setup, error)))
        return false;
    connection_await_first_attempt(daemon->connection);
    return true;
}

static enum exit_code open_tuner(struct daemon *daemon, bool resumed, struct gj_error *error)
{
    const struct options *options = &daemon->options;
    const bool tuned = !resumed && (options->preset || options->n_assignments > 0);
    if (tuned &&
        !overrides_tune(options, tuner_rate(daemon->connection), &daemon->store.state, error))
        return EXIT_USAGE;
    if (tuned && !connection_view(daemon->connection)->rate)
        daemon->early_lambda = overrides_lambdas(options, &daemon->store.state);

    const struct tuner_setup setup = {.loop = daemon->loop,
                                      .store = &daemon->store,
                                      .connection = daemon->connection,
                                      .demo = options->demo,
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
    const struct gj_host host = host_of(daemon);
    const struct server_setup setup = {.loop = daemon->loop,
                                       .options = &daemon->options.server,
                                       .host = &host,
                                       .values = &daemon->store.state.values,
                                       .token = &daemon->pairing.token,
                                       .log = log_text};
    if (!status_open(daemon, error) || !(daemon->server = server_create(&setup, error)))
        return false;
    const struct monitor_setup monitor = {daemon->loop, daemon->server, daemon->tuner,
                                          &daemon->recorder, &daemon->store};
    return monitor_open(&daemon->monitor, &monitor, error);
}

static enum exit_code start(struct daemon *daemon, struct gj_error *error)
{
    if (!open_loop(daemon, error) || !open_state_folder(daemon, error))
        return EXIT_FAILED;
    const bool resumed = relaunch_resume(&daemon->store.state);
    if (!resumed)
        overrides_wire(&daemon->options, &daemon->store.state);
    if (!open_connection(daemon, error))
        return EXIT_FAILED;
    const enum exit_code code = open_tuner(daemon, resumed, error);
    if (code != EXIT_OK)
        return code;
    if (!open_server(daemon, error))
        return EXIT_FAILED;

    daemon->started = true;
    store_touch(&daemon->store, STATE_SETTINGS);
    store_touch(&daemon->store, STATE_WIRING);
    pairing_announce(&daemon->pairing, daemon->server, daemon->options.server.tls_cert[0]);
    worker_wait(daemon->disk, disk_patience_s);
    log_addresses(daemon);
    status_review(daemon);
    sd_notify(0, "READY=1");
    return EXIT_OK;
}

// False if the disk does not answer.
static bool save_all(struct daemon *daemon)
{
    if (!daemon->started)
        return worker_wait(daemon->disk, disk_patience_s);
    monitor_poll(&daemon->monitor);
    recorder_end(&daemon->recorder, NULL);
    const struct gj_report *report = tuner_report(daemon->tuner);
    if (report)
        store_offer_calibration(&daemon->store, &report->calibration, true);
    // A file that is being written gets its newer contents only afterwards.
    if (!worker_wait(daemon->disk, disk_patience_s))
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
    connection_destroy(daemon->connection);
    recorder_close(&daemon->recorder);
    listing_close(&daemon->weights);
    store_close(&daemon->store);
    worker_destroy(daemon->disk);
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
    if (!connection_close(daemon->connection) || !tuner_stopped || !saved)
        _exit(code);
    destroy(daemon);
    return code;
}
