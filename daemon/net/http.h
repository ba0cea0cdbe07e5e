// Checks HTTP requests and picks their answers. The handlers return what libwebsockets expects: 0
// to go on, -1 to close. Control thread only.
#pragma once

#include "daemon/net/site.h"

int http_on_request(struct site_client *client, const char *path);
int http_on_upgrade(struct site_client *client, const char *protocol);
int http_on_writable(struct site_client *client);
