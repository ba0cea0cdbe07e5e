// The connections of our own ports. On the thread that owns the open client.
//
// PipeWire's JACK layer remembers a link for a while after it has gone, and jack_disconnect then
// destroys whatever has taken its number, be it another program's port. So the registry is asked.
#pragma once

#include "daemon/jack/client.h"

// The names of the ports at their other ends, as an array.
json_t *link_peers(const struct client *client, enum own_port own);

bool link_exists(const struct client *client, enum own_port own, const char *peer);

// True if it is there now, or has been agreed to.
bool link_make(const struct client *client, enum own_port own, const char *peer);

// Does nothing if there is none.
void link_break(const struct client *client, enum own_port own, const char *peer);
