// The backend's calls into the server's library, as jobs for its worker. One at a time.
#pragma once

#include "daemon/jack/backend.h"
#include "daemon/jack/patchbay.h"

struct errand {
    struct job job;
    struct backend *backend;
    struct client *client;
    char name[PORT_NAME_SIZE / 2];
    struct patchbay bay;

    struct patch_request request;
    bool microphone; // the client is passive, and offers it
    bool listening;  // to the microphone

    bool succeeded;
    struct backend_view seen;
};

// Gives `seen.client_name` or `seen.absence`. A client that is open is closed first, since only in
// opening does PipeWire ask whether it is passive.
void errand_open(struct job *job);

void errand_close(struct job *job);

// Takes the microphone off the desktop.
void errand_withdraw(struct job *job);

// Makes the microphone and the connections, and gives the rest of `seen`, to be taken over.
void errand_update(struct job *job);
