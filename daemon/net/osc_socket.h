// Carries OSC over UDP. Control thread only.
#pragma once

#include "daemon/net/listener.h"
#include "daemon/net/server.h"
#include "protocol/osc/osc.h"

struct osc_socket {
    struct listener listener;
    struct gj_osc osc;
    const struct server_options *options;
    void (*log)(int priority, const char *text);
    double quiet_until_s; // about strangers

    // A dense stream is read by this timer, since a wake-up costs more than a message.
    struct loop_watch *pace;
    double last_read_s;
    int n_dense_reads; // in a row
    bool answered;     // during this read
};

// The listener is left closed.
void osc_socket_init(struct osc_socket *udp, struct gj_control *control,
                     const struct server_options *options,
                     void (*log)(int priority, const char *text));

// False if no timer can be made.
bool osc_socket_start(struct osc_socket *udp, struct loop *loop);

void osc_socket_stop(struct osc_socket *udp);

// Takes the options' prefix, and ends the leases of those that they no longer allow.
void osc_socket_review_options(struct osc_socket *udp);
