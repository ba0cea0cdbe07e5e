// The files by which `gjbeam` finds the daemon and gets in: the token and the endpoint. If the disk
// refuses them, the daemon runs all the same and keeps trying. Control thread only.
#pragma once

#include "daemon/net/server.h"
#include "daemon/worker.h"
#include "protocol/stored/locate.h"

struct pairing_task {
    bool has_token, has_endpoint, answers;
    struct gj_token token;
    struct gj_endpoint endpoint;
    struct gj_error token_error, endpoint_error;
};

struct pairing {
    struct job job;
    const char *folder;
    struct worker *disk;
    struct gj_token token;
    struct gj_endpoint endpoint;
    struct gj_error failure; // why the files are not up to date, or empty

    bool token_unsaved, endpoint_unsaved;
    struct gj_reply *reply; // waits for `next_token`
    struct gj_token next_token;
    bool writing;
    struct pairing_task task; // with the worker while `writing`
};

// Reads the token, or makes one. A damaged one is set aside.
bool pairing_open(struct pairing *pairing, const char *folder, struct worker *disk,
                  struct gj_error *error);

// Takes the server's addresses, and saves.
void pairing_announce(struct pairing *pairing, const struct server *server, bool tls);

void pairing_replace_token(struct pairing *pairing, const struct gj_token *token,
                           struct gj_reply *reply);

// Starts to write what is not on disk yet.
void pairing_save(struct pairing *pairing);
