// Who may come in, by the options alone. Any thread.
#pragma once

#include "daemon/net/server_options.h"

// A name that a stranger's DNS server could point at this machine is refused.
bool access_allows_host(const struct server_options *options, const char *host_header);

// Both are headers; `origin` is empty if none was sent.
bool access_allows_origin(const char *origin, const char *host_header);

bool access_allows_osc(const struct server_options *options, const union net_address *sender);
