// One client's JSON-RPC session, with no socket: messages go in, and come out when the transport
// can take them. Control thread only.
#pragma once

#include "protocol/rpc/feed.h"

enum {
    GJ_RPC_MAX_CLIENTS = 64,
    GJ_RPC_MAX_MESSAGE_BYTES = 64 * 1024,
    GJ_RPC_MAX_UNPAIRED_BYTES = 1024,
};

// WebSocket close codes.
enum gj_rpc_ending { GJ_RPC_OPEN = 0, GJ_RPC_TOO_MANY_CLIENTS = 1013, GJ_RPC_BAD_TOKEN = 4401 };

struct gj_rpc;

// `wake` is called when there is something to send. NULL if out of memory.
struct gj_rpc *gj_rpc_create(struct gj_feed *feed, void (*wake)(void *context), void *context);

// Calls that are still open take effect all the same. Accepts NULL.
void gj_rpc_destroy(struct gj_rpc *session);

// One whole message.
void gj_rpc_receive(struct gj_rpc *session, const char *text, size_t size);

// Answers first, then notifications and audio. False if there is nothing to send.
bool gj_rpc_next(struct gj_rpc *session, struct gj_message *message);

// False while the client calls too fast or does not take its answers.
bool gj_rpc_can_receive(const struct gj_rpc *session);

bool gj_rpc_is_paired(const struct gj_rpc *session);

// Takes the client's rights away, because the token has changed.
void gj_rpc_revoke(struct gj_rpc *session);

// If it is not open, the transport closes with this code once all is sent.
enum gj_rpc_ending gj_rpc_ending(const struct gj_rpc *session);
