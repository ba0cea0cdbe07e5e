// Carries a JSON-RPC session over a WebSocket. The handlers return what libwebsockets expects: 0 to
// go on, -1 to close. Control thread only.
#pragma once

#include "daemon/net/site.h"

int websocket_on_open(struct site_client *client);
int websocket_on_receive(struct site_client *client, const void *piece, size_t size);
int websocket_on_writable(struct site_client *client);
int websocket_on_timer(struct site_client *client);

void websocket_revoke(struct site_client *client);

// Does nothing to a connection that is no WebSocket.
void websocket_forget(struct site_client *client);
