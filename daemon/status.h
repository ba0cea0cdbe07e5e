// Tells how the daemon is: to clients, to the log, and to systemd with its watchdog.
#pragma once

#include "daemon/daemon.h"

bool status_open(struct daemon *daemon, struct gj_error *error);
void status_close(struct daemon *daemon);

// The result of the `status` call, less `clients`.
json_t *status_to_json(struct daemon *daemon);

// Logs what has changed. It also happens every second.
void status_review(struct daemon *daemon);

// Logs the inputs if they are other ports than before.
void status_log_inputs(struct daemon *daemon);
