// Carries OSC over UDP. Control thread only.
#pragma once

#include "daemon/net/listener.h"
#include "daemon/net/server.h"
#include "protocol/osc.h"

struct osc_socket {
    struct listener listener;
    struct gj_osc osc;
    const struct server_options *options;
    void (*log)(int priority, const char *text);
    double quiet_until_s; // about strangers
};

// The listener is left closed.
void osc_socket_init(struct osc_socket *udp, struct gj_control *control,
                     const struct server_options *options,
                     void (*log)(int priority, const char *text));

// Ends the leases of those that the options no longer allow.
void osc_socket_review_subscribers(struct osc_socket *udp);
