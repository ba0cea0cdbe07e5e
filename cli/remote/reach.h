// From the address on which a daemon listens, the addresses at which it can be reached.
#pragma once

#include "protocol/stored/locate.h"

// The host is written as in a URL: an IPv6 address has brackets.
struct host_and_port {
    char host[GJ_ENDPOINT_ADDRESS_SIZE];
    int port;
};

// `listening` is as in struct gj_endpoint.
struct host_and_port reach_from_here(const char *listening);

// For other machines, the likeliest first. Returns how many: 0 if it listens on loopback, or if
// this machine has no network.
int reach_from_network(const char *listening, struct host_and_port *addresses, int most);

bool listens_on_loopback(const char *listening);

void host_without_brackets(const char *host, char bare[GJ_ENDPOINT_ADDRESS_SIZE]);
