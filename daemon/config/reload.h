// Reads the configuration file and the certificate again, on the disk's worker. If anything is
// wrong with them, it logs the cause and nothing changes.
#pragma once

#include "daemon/config/options.h"
#include "daemon/worker.h"

struct daemon;

// Starts zeroed.
struct reload {
    struct job job;
    struct daemon *daemon;
    bool reading, asked_again;

    // With the worker while `reading`.
    struct options options;
    struct certificate *certificate;
    struct gj_error error; // empty on success
};

void reload_options(struct daemon *daemon);

// Logs where the server listens.
void log_addresses(const struct daemon *daemon);
