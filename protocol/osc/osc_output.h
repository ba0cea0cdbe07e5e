// All that the daemon sends by OSC: answers, errors, and what subscribers get. Control thread only.
#pragma once

#include "protocol/osc/osc_space.h"

enum { GJ_OSC_MAX_SUBSCRIBERS = 32, GJ_OSC_LEASE_S = 60 };

// An address that only the transport can read. Peers of one machine have equal `host` bytes.
struct gj_osc_peer {
    _Alignas(4) unsigned char host[28];
    int port;
};

struct gj_osc_transport {
    void (*send)(void *context, const struct gj_osc_peer *peer, const void *bytes, size_t size);
    void *context;
};

// Starts zeroed, but for `space` and `transport`.
struct gj_osc_output {
    const struct gj_osc_space *space;
    struct gj_osc_transport transport;
    struct gj_osc_subscriber {
        struct gj_osc_peer peer;
        bool named_its_port; // so it does not read the socket that it sends from
        unsigned meters;     // bit n stands for row n of gj_meter_table
        double expires_s;
    } subscribers[GJ_OSC_MAX_SUBSCRIBERS];
    int n_subscribers;
    uint64_t told[GJ_OSC_MAX_NODES]; // a hash of each state as subscribers have it
};

// Takes over `arguments`.
void gj_osc_answer(struct gj_osc_output *output, const struct gj_osc_peer *sender,
                   const char *address, json_t *arguments);

void gj_osc_refuse(struct gj_osc_output *output, const struct gj_osc_peer *sender,
                   const char *address, const char *reason);

// Starts or renews a lease. `port` is 0 for the sender's own. `meters` is a pattern of their
// names, or NULL for the usual two.
bool gj_osc_subscribe(struct gj_osc_output *output, const struct gj_osc_peer *sender, int port,
                      const char *meters, struct gj_error *error);

void gj_osc_unsubscribe(struct gj_osc_output *output, const struct gj_osc_peer *sender, int port);

void gj_osc_end_expired_leases(struct gj_osc_output *output);

void gj_osc_publish_changes(struct gj_osc_output *output, gj_parameter_set changed);

// Those that differ from what subscribers have.
void gj_osc_publish_states(struct gj_osc_output *output);

// Of the reading that the space keeps, and `talking` if that has changed.
void gj_osc_publish_meters(struct gj_osc_output *output);
