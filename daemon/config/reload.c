#include "daemon/config/reload.h"

#include "daemon/config/command_line.h"
#include "daemon/config/overrides.h"
#include "daemon/daemon.h"
#include "daemon/log.h"
#include "daemon/net/certificate.h"

#include <string.h>
#include <systemd/sd-daemon.h>

void log_addresses(const struct daemon *daemon)
{
    const struct gj_endpoint *endpoint = &daemon->pairing.endpoint;
    log_say(LOG_INFO, "page at %s://%s/, OSC at %s; `gjbeam pair` prints a link that gets in",
            endpoint->tls ? "https" : "http", endpoint->http, endpoint->osc);
    if (daemon->options.lan && net_address_is_loopback(server_http_address(daemon->server)))
        log_text(LOG_WARNING, "lan has no effect, since http names a loopback address");
}

static void keep_what_needs_restart(const struct options *running, struct options *read)
{
    if (read->demo != running->demo || read->scene != running->scene ||
        strcmp(read->name, running->name) != 0 || strcmp(read->state_dir, running->state_dir) != 0)
        log_text(LOG_WARNING, "demo, scene, name and state-dir change only with a restart");
    read->demo = running->demo;
    read->scene = running->scene;
    memcpy(read->name, running->name, sizeof read->name);
    memcpy(read->state_dir, running->state_dir, sizeof read->state_dir);
}

static void read_files(struct job *job)
{
    struct reload *reload = (struct reload *)job;
    const struct server_options *server = &reload->options.server;
    reload->certificate = NULL;
    if (command_line_read(reload->daemon->argv, &reload->options, &reload->error) &&
        (!server->tls_cert[0] || (reload->certificate = certificate_read(
                                      server->tls_cert, server->tls_key, &reload->error))))
        reload->error.text[0] = '\0';
}

static bool take_options(struct daemon *daemon, struct reload *reload)
{
    struct options *options = &reload->options;
    if (reload->error.text[0] ||
        !server_take_options(daemon->server, &options->server, reload->certificate, &reload->error))
        return false;
    keep_what_needs_restart(&daemon->options, options);
    daemon->options = *options;
    pairing_announce(&daemon->pairing, daemon->server, options->server.tls_cert[0]);
    struct picks edited = {0};
    const bool had_microphone = daemon->store.state.wiring.microphone;
    overrides_follow_file(options, &daemon->store.state, &edited);
    if (had_microphone && !daemon->store.state.wiring.microphone)
        backend_withdraw_microphone(daemon->backend);
    backend_rewire(daemon->backend, &edited);
    store_touch(&daemon->store, STATE_WIRING);
    return true;
}

static void files_read(struct job *job)
{
    struct reload *reload = (struct reload *)job;
    struct daemon *daemon = reload->daemon;
    reload->reading = false;
    if (take_options(daemon, reload)) {
        log_addresses(daemon);
        log_text(LOG_NOTICE, "reloaded the configuration");
    } else {
        log_say(LOG_ERR, "keeping the old configuration: %s", reload->error.text);
    }
    if (reload->asked_again)
        reload_options(daemon);
    else
        sd_notify(0, "READY=1");
}

void reload_options(struct daemon *daemon)
{
    struct reload *reload = &daemon->reload;
    reload->asked_again = reload->reading;
    if (reload->reading)
        return;
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%.0f", 1e6 * loop_now_s());
    reload->job = (struct job){.run = read_files, .finish = files_read};
    reload->daemon = daemon;
    reload->reading = true;
    worker_submit(daemon->disk, &reload->job);
}
