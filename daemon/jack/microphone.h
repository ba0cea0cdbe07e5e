// The source that a PipeWire desktop lists as a microphone. The caller holds the registry's lock.
//
// It belongs to the server, and stays there, silent, while no daemon runs. If it went, the session
// manager would move a call to the real microphones, and the mute would not follow.
//
// While it exists the daemon's links are passive, so the real microphones run only while a program
// records from it. To run them for another reason, a second node listens to it.
#pragma once

#include "daemon/jack/registry.h"

// Starts zeroed. The listener goes with the registry.
struct microphone {
    uint32_t source; // its id, or 0
    struct pw_proxy *listener, *listener_link;
};

// Finds or makes the source of the daemon of that name, and adds or removes the listener. Call it
// again whenever the registry has changed. False if something had to be made anew.
bool microphone_arrange(struct microphone *microphone, struct registry *registry,
                        const char *daemon, bool listening);

// Destroys that source, if it is there.
void microphone_withdraw(struct registry *registry, const char *daemon);

bool microphone_is_source(const struct microphone *microphone, const struct object *node);
bool microphone_is_listener(const struct microphone *microphone, const struct object *node);

// Whether another program records from it now.
bool microphone_is_in_use(const struct microphone *microphone, const struct registry *registry);

// A virtual source that was made without monitor.channel-volumes shows as muted and yet passes the
// voice. This mends it, and leaves any other node alone.
void microphone_heed_mute(struct object *node);
