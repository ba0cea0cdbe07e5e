#pragma once

#include "daemon/daemon.h"

// Reads the configuration file and the certificate again. If anything is wrong with them, it logs
// the cause and nothing changes.
void reload_options(struct daemon *daemon);

// Logs where the server listens.
void log_addresses(const struct daemon *daemon);
