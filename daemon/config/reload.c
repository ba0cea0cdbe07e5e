#include "daemon/config/reload.h"

#include "daemon/config/command_line.h"
#include "daemon/config/overrides.h"
#include "daemon/log.h"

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
    if (read->demo != running->demo || strcmp(read->name, running->name) != 0 ||
        strcmp(read->state_dir, running->state_dir) != 0)
        log_text(LOG_WARNING, "demo, name and state-dir change only with a restart");
    read->demo = running->demo;
    memcpy(read->name, running->name, sizeof read->name);
    memcpy(read->state_dir, running->state_dir, sizeof read->state_dir);
}

static bool take_options(struct daemon *daemon, struct gj_error *error)
{
    struct options options;
    if (!command_line_read(daemon->argv, &options, error) ||
        !server_reconfigure(daemon->server, &options.server, error))
        return false;
    keep_what_needs_restart(&daemon->options, &options);
    daemon->options = options;
    pairing_announce(&daemon->pairing, daemon->server, options.server.tls_cert[0]);
    for (int side = 0; side < N_WIRING_SIDES; side++)
        if (overrides_follow_file(&options, side, &daemon->store.state))
            connection_rewire(daemon->connection, side);
    store_touch(&daemon->store, STATE_WIRING);
    return true;
}

void reload_options(struct daemon *daemon)
{
    struct gj_error error;
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%.0f", 1e6 * loop_now_s());
    if (take_options(daemon, &error)) {
        log_addresses(daemon);
        log_text(LOG_NOTICE, "reloaded the configuration");
    } else {
        log_say(LOG_ERR, "keeping the old configuration: %s", error.text);
    }
    sd_notify(0, "READY=1");
}
