// The OSC server, with no socket: packets in, commands and answers out. Control thread only.
#pragma once

#include "protocol/control/allowance.h"
#include "protocol/osc/osc_output.h"

// It must outlast the control's open calls.
struct gj_osc {
    struct gj_osc_space space;
    struct gj_osc_output output;
    struct gj_allowance allowance;
    int n_open_calls;
    uint64_t n_messages, n_dropped;
};

void gj_osc_init(struct gj_osc *osc, struct gj_control *control,
                 const struct gj_osc_transport *transport);

// One datagram, from a sender that is allowed.
void gj_osc_receive(struct gj_osc *osc, const struct gj_osc_peer *sender, const void *bytes,
                    size_t size);
