// The daemon's parts, put together. All of it belongs to the control thread.
#pragma once

#include "daemon/audio/monitor.h"
#include "daemon/autostart.h"
#include "daemon/config/reload.h"
#include "daemon/state/pairing.h"

enum exit_code { EXIT_OK, EXIT_FAILED, EXIT_USAGE, EXIT_HUNG };

// What status.c remembers from one look at the daemon to the next.
struct health {
    struct loop_watch *timer;
    json_t *checks;          // as last logged
    char line[256];          // as last told to systemd
    int rate, period;        // as last logged; 0 without a server
    struct port_list inputs; // as last logged
    unsigned xruns;
    double xrun_s;
    json_t *feed;        // what the loudspeakers' ports were last connected to
    double feed_since_s; // since when that has been so, with audio flowing
    bool feed_played;    // in that time
};

struct daemon {
    char *const *argv;
    struct options options;
    struct reload reload;

    struct loop *loop;
    int signal_fd;
    struct worker *disk;
    struct store store;
    struct pairing pairing;
    struct listing weights;
    struct recorder recorder;
    struct backend *backend;
    struct tuner *tuner;
    struct server *server;
    struct monitor monitor;
    struct health health;
    struct autostart autostart;

    bool started;
    bool relaunching;
    json_t *early_lambda; // from --set, to be set again once JACK's rate is known
};

// Runs until a signal stops it, with `argv` and `options` filled in and the rest zeroed.
enum exit_code daemon_run(struct daemon *daemon);
