// Carries a JSON-RPC session over a WebSocket. The handlers return what libwebsockets expects: 0 to
// go on, -1 to close. Control thread only.
#pragma once

#include "daemon/net/site.h"

int websocket_on_open(struct connection *connection);
int websocket_on_receive(struct connection *connection, const void *piece, size_t size);
int websocket_on_writable(struct connection *connection);
int websocket_on_timer(struct connection *connection);

void websocket_revoke(struct connection *connection);

// Does nothing to a connection that is no WebSocket.
void websocket_forget(struct connection *connection);
