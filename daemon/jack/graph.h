// What the JACK server says of other programs' ports. On the thread that owns the open client.
#pragma once

#include "daemon/jack/client.h"
#include "daemon/state/wiring.h"

enum { GRAPH_MAX_PORTS = 256 };

// The port of that name or alias, if it is another program's audio port that suits that side.
jack_port_t *graph_find(const struct client *client, enum wiring_side side, const char *name);

// The names of such ports, as an array.
json_t *graph_list(const struct client *client, enum wiring_side side);

// The names of the ports that one of ours is connected to, as an array.
json_t *graph_peers(const struct client *client, enum own_port port);

// See wiring_choose_inputs.
bool graph_choose_inputs(const struct client *client, struct port_list *inputs);
