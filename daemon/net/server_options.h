// What the user can set of the server. Any thread.
#pragma once

#include "daemon/net/address.h"

#include <limits.h>

enum { SERVER_MAX_SUBNETS = 16, SERVER_MAX_HOSTS = 16, SERVER_HOST_SIZE = 256 };

// Plain data.
struct server_options {
    union net_address http, osc;
    char osc_prefix[33];                             // empty for the usual one
    struct net_subnet osc_allow[SERVER_MAX_SUBNETS]; // besides this machine
    size_t n_osc_allow;
    char hosts[SERVER_MAX_HOSTS][SERVER_HOST_SIZE]; // besides addresses and the machine's own name
    size_t n_hosts;
    char tls_cert[PATH_MAX], tls_key[PATH_MAX]; // both empty for plain HTTP
};

// "/stage/left". The slash in front may be left out, and one at the end does no harm.
bool server_options_set_osc_prefix(struct server_options *options, const char *text,
                                   struct gj_error *error);
