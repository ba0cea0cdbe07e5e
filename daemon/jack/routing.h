// Where sound goes among PipeWire's nodes. The caller holds the registry's lock. `own` is the
// daemon's node, and may be NULL.
#pragma once

#include "daemon/jack/registry.h"

// Sets `aloud` on the sinks whose monitors together carry all that is played aloud, each sound
// once. It clears `reached`.
void routing_find_loudspeakers(struct registry *registry, const struct object *own);

// Sets `reached` on the node, which may be NULL, and on all that get its sound, short of `own`.
void routing_spread(struct object *node, const struct object *own);
