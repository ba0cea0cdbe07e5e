// The TCP connections: who is let in, how many, and for how long. What they say is for http.c and
// websocket.c. Control thread only.
#pragma once

#include "daemon/net/certificate.h"
#include "daemon/net/server.h"
#include "daemon/worker.h"
#include "protocol/osc/osc.h"
#include "protocol/rpc/rpc.h"

#include <stdio.h>

#include <libwebsockets.h>

// How long a connection that has shown no token may take over its next step.
#define SITE_PATIENCE_S 5.0

enum site_door { SITE_PAGE, SITE_OSCQUERY };

struct site {
    // Set by the owner.
    const struct server_options *options;
    const union net_address *osc_address;
    struct gj_control *control;
    struct gj_feed *feed;
    const struct gj_osc *osc;
    struct certificate *certificate; // NULL for plain HTTP
    void (*log)(int priority, const char *text);

    struct lws_vhost *vhost;
    SSL_CTX *tls;
    struct worker *reader;             // of downloads
    double quiet_until_s;              // about refusals
    TAILQ_HEAD(, site_client) clients; // oldest first
};

struct site_client {
    struct site *site;
    struct lws *wsi;
    enum site_door door;
    union net_address peer;
    bool trusted; // it has shown the token or a ticket, and no crowd pushes it out
    bool dropped; // and soon gone
    double deadline_s;
    struct http_response *response; // while one is being sent
    struct websocket *websocket;
    TAILQ_ENTRY(site_client) link;
};

bool site_open(struct site *site, struct loop *loop, struct gj_error *error);

// Lets go of the connections, which close with the loop.
void site_close(struct site *site);

// Takes the connections that wait on a listening socket.
void site_accept(struct site *site, int listening_fd, enum site_door door);

// To be called about every second.
void site_drop_overdue(struct site *site);

void site_drop_all(struct site *site, enum site_door door);

// Ends all that the old token had allowed.
void site_revoke(struct site *site);

void site_drop(struct site_client *client);
