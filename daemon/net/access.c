#include "daemon/net/access.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool is_own_name(const char *name)
{
    char own[SERVER_HOST_SIZE] = "";
    if (gethostname(own, sizeof own - 1) != 0)
        return false;
    const size_t short_length = strcspn(own, ".");
    return strcasecmp(name, own) == 0 ||
           (strncasecmp(name, own, short_length) == 0 &&
            (!name[short_length] || strcasecmp(name + short_length, ".local") == 0));
}

static bool is_port_or_nothing(const char *text)
{
    return !*text || (*text == ':' && !text[1 + strspn(text + 1, "0123456789")]);
}

bool access_allows_host(const struct server_options *options, const char *host_header)
{
    const bool bracketed = host_header[0] == '[';
    const char *start = host_header + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ":");
    if (length == 0 || length >= SERVER_HOST_SIZE || (bracketed && !start[length]) ||
        !is_port_or_nothing(start + length + bracketed))
        return false;
    length -= start[length - 1] == '.';
    char name[SERVER_HOST_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)length, start);

    struct in6_addr number;
    if (inet_pton(bracketed ? AF_INET6 : AF_INET, name, &number) == 1)
        return true;
    for (size_t i = 0; i < options->n_hosts; i++)
        if (strcasecmp(name, options->hosts[i]) == 0)
            return true;
    return strcasecmp(name, "localhost") == 0 || is_own_name(name);
}

bool access_allows_origin(const char *origin, const char *host_header)
{
    // Either scheme will do, since a proxy in front may speak TLS where the daemon does not.
    const char *separator = strstr(origin, "://");
    const bool is_web = strncmp(origin, "http://", 7) == 0 || strncmp(origin, "https://", 8) == 0;
    return !*origin || (is_web && strcasecmp(separator + 3, host_header) == 0);
}

bool access_allows_osc(const struct server_options *options, const union net_address *sender)
{
    if (options->n_osc_allow == 0)
        return net_address_is_loopback(sender);
    for (size_t i = 0; i < options->n_osc_allow; i++)
        if (net_subnet_contains(&options->osc_allow[i], sender))
            return true;
    const union net_address v4 = {.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    const union net_address v6 = {.v6 = {AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT}};
    return net_address_same_host(sender, &v4) || net_address_same_host(sender, &v6);
}
