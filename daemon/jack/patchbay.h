// Makes the connections that the wiring asks for. Each is made once for each time that its port
// appears, so that a user who unplugs it with another tool is not overruled. On the thread that
// owns the open client.
#pragma once

#include "daemon/jack/graph.h"

struct cable {
    enum own_port own;
    char peer[PORT_NAME_SIZE];
    bool plugged;
};

// Starts zeroed, and is zeroed again for each new server.
struct patchbay {
    struct cable cables[2 + MAX_OUTPUTS];
    int n_cables;
    struct port_list chosen_inputs; // the automatic choice
};

struct patch_request {
    struct wiring wiring;
    bool choose_inputs; // if the wiring names none
    // The user has just picked that side: connect it anew, and to nothing else.
    bool picked[N_WIRING_SIDES];
};

// False if a port that exists could not be connected yet.
bool patchbay_update(struct patchbay *bay, struct client *client,
                     const struct patch_request *request);
