// What the sound server says of other programs' ports. On the thread that owns the open client.
#pragma once

#include "daemon/jack/client.h"
#include "daemon/wiring/survey.h"

// `outputs` get the voice, or are about to. NULL if out of memory.
struct survey *graph_survey(const struct client *client, const struct port_list *outputs);

// The names of the ports that a port is connected to, as an array. The port may be NULL.
json_t *graph_peers(const struct client *client, const jack_port_t *port);
