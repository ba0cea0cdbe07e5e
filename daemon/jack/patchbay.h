// Makes the connections that the wiring asks for. Each is made once for each time that its port
// appears, so that a user who unplugs it with another tool is not overruled. On the thread that
// owns the open client.
#pragma once

#include "daemon/jack/graph.h"
#include "daemon/wiring/choice.h"
#include "daemon/wiring/layout.h"

enum { MAX_CABLES = 128 };

struct cable {
    enum own_port own;
    char peer[PORT_NAME_SIZE]; // as the server calls it now
    bool plugged;
    double plugged_s; // when
    bool proven;      // it has held for a while, so only a user would have unplugged it
};

// Starts zeroed. For each new client, `n_cables` is zeroed again.
struct patchbay {
    struct cable cables[MAX_CABLES];
    int n_cables;
    struct choice choice;
    struct layout layout;
    bool has_microphone; // one of the cables leads to it
    bool feed_is_own;    // a port that is picked for the feed plays only the daemon's output
};

struct patch_request {
    struct wiring wiring;
    bool choose_inputs; // if the wiring names none
    bool feed_paused;   // leave the speakers unconnected
    struct picks picks;
};

// False if a port that exists is not connected for certain yet.
bool patchbay_update(struct patchbay *bay, struct client *client, const struct survey *survey,
                     const struct patch_request *request);
