#include "daemon/net/address.h"

#include "protocol/control/text.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_PORT = 65535, V6_BITS = 128, V4_BITS = 32 };

static bool parse_host(const char *text, union net_address *address)
{
    memset(address, 0, sizeof *address);
    address->any.sa_family = strchr(text, ':') ? AF_INET6 : AF_INET;
    if (address->any.sa_family == AF_INET6)
        return inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1;
    return inet_pton(AF_INET, strcasecmp(text, "localhost") == 0 ? "127.0.0.1" : text,
                     &address->v4.sin_addr) == 1;
}

// -1 unless it is digits alone.
static int parse_count(const char *text, int most)
{
    const size_t n_digits = strspn(text, "0123456789");
    const long count =
        n_digits > 0 && n_digits < 8 && !text[n_digits] ? strtol(text, NULL, 10) : -1;
    return count <= most ? (int)count : -1;
}

bool net_address_parse(const char *text, union net_address *address, struct gj_error *error)
{
    char copy[NET_ADDRESS_TEXT_SIZE];
    char *colon = gj_text_trim(copy, sizeof copy, text) ? strrchr(copy, ':') : NULL;
    if (!colon)
        return gj_fail(error, "'%.80s' is not ADDRESS:PORT, such as 127.0.0.1:8740", text);
    const int port = parse_count(colon + 1, MOST_PORT);
    if (port < 0)
        return gj_fail(error, "'%s' must end in a port from 0 to %d", copy, MOST_PORT);
    const bool bracketed = copy[0] == '[' && colon[-1] == ']';
    colon[bracketed ? -1 : 0] = '\0';
    if (!parse_host(copy + bracketed, address) || bracketed != (address->any.sa_family == AF_INET6))
        return gj_fail(error,
                       "'%.80s' must start with an address in numbers, such as 127.0.0.1, "
                       "0.0.0.0 or [::1]",
                       text);
    net_address_set_port(address, port);
    return true;
}

union net_address net_address_any(int port)
{
    return (union net_address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)}};
}

bool net_address_is_any(const union net_address *address)
{
    return address->any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

static struct in6_addr as_v6(const union net_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return address->v6.sin6_addr;
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&mapped.s6_addr[12], &address->v4.sin_addr, 4);
    return mapped;
}

void net_address_format(const union net_address *address, char text[NET_ADDRESS_TEXT_SIZE])
{
    const struct in6_addr number = as_v6(address);
    const bool v4 = IN6_IS_ADDR_V4MAPPED(&number);
    char host[INET6_ADDRSTRLEN] = "";
    inet_ntop(v4 ? AF_INET : AF_INET6, &number.s6_addr[v4 ? 12 : 0], host, sizeof host);
    snprintf(text, NET_ADDRESS_TEXT_SIZE, v4 ? "%s:%d" : "[%s]:%d", host,
             net_address_port(address));
}

socklen_t net_address_size(const union net_address *address)
{
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

// Both families keep the port in the same place.
int net_address_port(const union net_address *address)
{
    return ntohs(address->v4.sin_port);
}

void net_address_set_port(union net_address *address, int port)
{
    address->v4.sin_port = htons((uint16_t)port);
}

bool net_address_is_loopback(const union net_address *address)
{
    const struct in6_addr host = as_v6(address);
    return IN6_IS_ADDR_LOOPBACK(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == 127);
}

bool net_address_same_host(const union net_address *a, const union net_address *b)
{
    const struct in6_addr host_a = as_v6(a), host_b = as_v6(b);
    return memcmp(&host_a, &host_b, sizeof host_a) == 0;
}

bool net_address_is_local(const union net_address *address)
{
    union net_address any_port = *address;
    net_address_set_port(&any_port, 0);
    const int fd = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    const bool local = bind(fd, &any_port.any, net_address_size(address)) == 0;
    close(fd);
    return local;
}

bool net_subnet_parse(const char *text, struct net_subnet *subnet, struct gj_error *error)
{
    char copy[NET_ADDRESS_TEXT_SIZE] = "";
    gj_text_trim(copy, sizeof copy, text);
    char *prefix = strchr(copy, '/');
    if (prefix)
        *prefix++ = '\0';
    union net_address first;
    if (!parse_host(copy, &first))
        return gj_fail(error, "'%.80s' is not a subnet, such as 192.168.1.0/24", text);
    const int all_bits = first.any.sa_family == AF_INET6 ? V6_BITS : V4_BITS;
    const int bits = prefix ? parse_count(prefix, all_bits) : all_bits;
    if (bits < 0)
        return gj_fail(error, "'%.80s' must end in a prefix length from 0 to %d", text, all_bits);
    *subnet = (struct net_subnet){as_v6(&first), bits + V6_BITS - all_bits};
    return true;
}

bool net_subnet_contains(const struct net_subnet *subnet, const union net_address *address)
{
    const struct in6_addr host = as_v6(address);
    const int whole_bytes = subnet->prefix_bits / 8, more_bits = subnet->prefix_bits % 8;
    if (memcmp(&host, &subnet->first, whole_bytes) != 0)
        return false;
    return more_bits == 0 ||
           (host.s6_addr[whole_bytes] ^ subnet->first.s6_addr[whole_bytes]) >> (8 - more_bits) == 0;
}
