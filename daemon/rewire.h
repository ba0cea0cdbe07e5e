// The daemon's answer to the call `wire`.
#pragma once

#include "daemon/daemon.h"

// See struct gj_provider. The context is the daemon.
void rewire(void *context, const json_t *wish, struct gj_reply *reply);
