#include "cli/remote/reach.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char any_v4[] = "0.0.0.0", any_v6[] = "[::]";

static struct host_and_port split(const char *listening)
{
    struct host_and_port address = {0};
    snprintf(address.host, sizeof address.host, "%s", listening);
    char *colon = strrchr(address.host, ':');
    if (colon) {
        *colon = '\0';
        address.port = (int)strtol(colon + 1, NULL, 10);
    }
    return address;
}

struct host_and_port reach_from_here(const char *listening)
{
    struct host_and_port address = split(listening);
    if (strcmp(address.host, any_v4) == 0)
        snprintf(address.host, sizeof address.host, "127.0.0.1");
    else if (strcmp(address.host, any_v6) == 0)
        snprintf(address.host, sizeof address.host, "[::1]");
    return address;
}

bool listens_on_loopback(const char *listening)
{
    return strncmp(listening, "127.", 4) == 0 || strncmp(listening, "[::1]", 5) == 0;
}

void host_without_brackets(const char *host, char bare[GJ_ENDPOINT_ADDRESS_SIZE])
{
    host += host[0] == '[';
    snprintf(bare, GJ_ENDPOINT_ADDRESS_SIZE, "%.*s", (int)strcspn(host, "]"), host);
}

static bool has_default_route(const char *interface)
{
    FILE *routes = fopen("/proc/net/route", "re");
    if (!routes)
        return false;
    char line[256], name[IFNAMSIZ], destination[9];
    bool found = false;
    while (!found && fgets(line, sizeof line, routes))
        found = sscanf(line, "%15s %8s", name, destination) == 2 && strcmp(name, interface) == 0 &&
                strcmp(destination, "00000000") == 0;
    fclose(routes);
    return found;
}

// A phone is most likely on the network that has the router, and least likely behind a tunnel.
enum rank { RANK_ROUTED, RANK_OTHER, RANK_TUNNEL, RANK_IPV6, RANK_USELESS };

static enum rank rank_of(const struct ifaddrs *entry, bool with_ipv6)
{
    if (!entry->ifa_addr || !(entry->ifa_flags & IFF_RUNNING) || entry->ifa_flags & IFF_LOOPBACK)
        return RANK_USELESS;
    if (entry->ifa_addr->sa_family == AF_INET6 && with_ipv6) {
        const struct sockaddr_in6 *v6 = (const void *)entry->ifa_addr;
        return IN6_IS_ADDR_LINKLOCAL(&v6->sin6_addr) ? RANK_USELESS : RANK_IPV6;
    }
    if (entry->ifa_addr->sa_family != AF_INET)
        return RANK_USELESS;
    if (entry->ifa_flags & IFF_POINTOPOINT)
        return RANK_TUNNEL;
    return has_default_route(entry->ifa_name) ? RANK_ROUTED : RANK_OTHER;
}

static struct host_and_port address_of(const struct ifaddrs *entry, int port)
{
    const struct sockaddr_in *v4 = (const void *)entry->ifa_addr;
    const struct sockaddr_in6 *v6 = (const void *)entry->ifa_addr;
    struct host_and_port address = {.port = port};
    char text[INET6_ADDRSTRLEN];
    if (entry->ifa_addr->sa_family == AF_INET)
        inet_ntop(AF_INET, &v4->sin_addr, address.host, sizeof address.host);
    else if (inet_ntop(AF_INET6, &v6->sin6_addr, text, sizeof text))
        snprintf(address.host, sizeof address.host, "[%s]", text);
    return address;
}

int reach_from_network(const char *listening, struct host_and_port *addresses, int most)
{
    const struct host_and_port bound = split(listening);
    const bool with_ipv6 = strcmp(bound.host, any_v6) == 0;
    if (!with_ipv6 && strcmp(bound.host, any_v4) != 0) {
        addresses[0] = bound;
        return !listens_on_loopback(listening);
    }

    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0)
        return 0;
    int count = 0;
    for (enum rank rank = RANK_ROUTED; rank < RANK_USELESS; rank++)
        for (const struct ifaddrs *entry = entries; entry && count < most; entry = entry->ifa_next)
            if (rank_of(entry, with_ipv6) == rank)
                addresses[count++] = address_of(entry, bound.port);
    freeifaddrs(entries);
    return count;
}
