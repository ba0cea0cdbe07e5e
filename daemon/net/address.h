// Socket addresses and subnets, IPv4 and IPv6. Nothing here asks a name server. Any thread.
#pragma once

#include "dsp/base/error.h"

#include <netinet/in.h>

enum { NET_ADDRESS_TEXT_SIZE = 64 };

union net_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct net_subnet {
    struct in6_addr first; // IPv4 is mapped into IPv6
    int prefix_bits;
};

// "127.0.0.1:8740", "[::]:8740" or "localhost:8740". With port 0 the system picks one.
bool net_address_parse(const char *text, union net_address *address, struct gj_error *error);

// Every address of this machine, in both families.
union net_address net_address_any(int port);

// An IPv4 peer of an IPv6 socket is written as IPv4.
void net_address_format(const union net_address *address, char text[NET_ADDRESS_TEXT_SIZE]);

socklen_t net_address_size(const union net_address *address);
int net_address_port(const union net_address *address);
void net_address_set_port(union net_address *address, int port);
bool net_address_is_any(const union net_address *address); // as net_address_any gives
bool net_address_is_loopback(const union net_address *address);

// Whether the two are one machine's address, whatever their ports.
bool net_address_same_host(const union net_address *a, const union net_address *b);

// Whether this machine has the address.
bool net_address_is_local(const union net_address *address);

// "192.168.1.0/24", "fd00::/8", or one address.
bool net_subnet_parse(const char *text, struct net_subnet *subnet, struct gj_error *error);

bool net_subnet_contains(const struct net_subnet *subnet, const union net_address *address);
