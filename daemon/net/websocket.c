#include "daemon/net/websocket.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WRITES_AT_ONCE = 8, PAUSE_US = 10000 };

struct websocket {
    struct gj_rpc *session;
    char *message; // as far as it has come
    size_t size;
    bool paused;
};

static void wake(void *context)
{
    const struct connection *connection = context;
    lws_callback_on_writable(connection->wsi);
}

int websocket_on_open(struct connection *connection)
{
    connection->websocket = calloc(1, sizeof *connection->websocket);
    if (!connection->websocket)
        return -1;
    connection->websocket->session = gj_rpc_create(connection->site->feed, wake, connection);
    connection->deadline_s = loop_now_s() + SITE_PATIENCE_S;
    return connection->websocket->session ? 0 : -1;
}

void websocket_forget(struct connection *connection)
{
    if (!connection->websocket)
        return;
    gj_rpc_destroy(connection->websocket->session);
    free(connection->websocket->message);
    free(connection->websocket);
}

static int hang_up(struct connection *connection, int code, const char *reason)
{
    lws_close_reason(connection->wsi, code, (unsigned char *)reason, strlen(reason));
    return -1;
}

static void update_trust(struct connection *connection)
{
    connection->trusted = gj_rpc_is_paired(connection->websocket->session);
    connection->deadline_s = connection->trusted
                                 ? INFINITY
                                 : fmin(connection->deadline_s, loop_now_s() + SITE_PATIENCE_S);
}

void websocket_revoke(struct connection *connection)
{
    gj_rpc_revoke(connection->websocket->session);
    update_trust(connection);
}

// Only from the timer: paused in the middle of a TLS record, libwebsockets drops the connection.
int websocket_on_timer(struct connection *connection)
{
    struct websocket *websocket = connection->websocket;
    const bool paused = !gj_rpc_can_receive(websocket->session);
    if (paused != websocket->paused)
        lws_rx_flow_control(connection->wsi, !paused);
    websocket->paused = paused;
    if (paused)
        lws_set_timer_usecs(connection->wsi, PAUSE_US);
    return 0;
}

int websocket_on_receive(struct connection *connection, const void *piece, size_t size)
{
    struct websocket *websocket = connection->websocket;
    if (lws_frame_is_binary(connection->wsi))
        return hang_up(connection, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "send JSON as text");
    const size_t most = connection->trusted ? GJ_RPC_MAX_MESSAGE_BYTES : GJ_RPC_MAX_UNPAIRED_BYTES;
    if (websocket->size + size > most)
        return hang_up(connection, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "the message is too long");
    char *grown = realloc(websocket->message, websocket->size + size + 1);
    if (!grown)
        return -1;
    websocket->message = grown;
    if (size > 0)
        memcpy(grown + websocket->size, piece, size);
    websocket->size += size;
    if (!lws_is_final_fragment(connection->wsi))
        return 0;

    gj_rpc_receive(websocket->session, websocket->message, websocket->size);
    websocket->size = 0;
    update_trust(connection);
    if (!gj_rpc_can_receive(websocket->session))
        lws_set_timer_usecs(connection->wsi, 0);
    return 0;
}

static bool send_message(struct lws *wsi, const struct gj_message *message)
{
    unsigned char *buffer = malloc(LWS_PRE + message->size);
    if (!buffer)
        return false;
    memcpy(buffer + LWS_PRE, message->bytes, message->size);
    const int written = lws_write(wsi, buffer + LWS_PRE, message->size,
                                  message->binary ? LWS_WRITE_BINARY : LWS_WRITE_TEXT);
    free(buffer);
    return written >= 0;
}

int websocket_on_writable(struct connection *connection)
{
    struct gj_rpc *session = connection->websocket->session;
    bool more = true;
    // What the socket does not take, libwebsockets keeps without limit: so stop when it has to.
    for (int i = 0; more && i < MAX_WRITES_AT_ONCE && !lws_partial_buffered(connection->wsi); i++) {
        struct gj_message message;
        more = gj_rpc_next(session, &message);
        if (more && !send_message(connection->wsi, &message))
            return -1;
    }
    if (more)
        wake(connection);
    const enum gj_rpc_ending ending = gj_rpc_ending(session);
    if (more || ending == GJ_RPC_OPEN)
        return 0;
    return hang_up(connection, ending,
                   ending == GJ_RPC_BAD_TOKEN ? "the token is wrong or revoked"
                                              : "too many clients");
}
