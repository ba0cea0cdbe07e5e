// A bound socket that the loop watches. libwebsockets' own listening is not used: some versions
// listen on every interface when asked for one. Control thread only.
#pragma once

#include "daemon/net/address.h"
#include "daemon/net/loop.h"

struct listener {
    // Set by the owner.
    int type; // SOCK_STREAM or SOCK_DGRAM
    loop_callback *on_readable;
    void *context;

    struct loop_watch *watch; // NULL while closed
    int fd;
    union net_address address; // as bound, and kept after closing
};

bool listener_open(struct listener *listener, struct loop *loop, const union net_address *address,
                   struct gj_error *error);

// Does nothing to one that is closed.
void listener_close(struct listener *listener);
