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
    const struct site_client *client = context;
    lws_callback_on_writable(client->wsi);
}

int websocket_on_open(struct site_client *client)
{
    client->websocket = calloc(1, sizeof *client->websocket);
    if (!client->websocket)
        return -1;
    client->websocket->session = gj_rpc_create(client->site->feed, wake, client);
    client->deadline_s = loop_now_s() + SITE_PATIENCE_S;
    return client->websocket->session ? 0 : -1;
}

void websocket_forget(struct site_client *client)
{
    if (!client->websocket)
        return;
    gj_rpc_destroy(client->websocket->session);
    free(client->websocket->message);
    free(client->websocket);
}

static int hang_up(struct site_client *client, int code, const char *reason)
{
    lws_close_reason(client->wsi, code, (unsigned char *)reason, strlen(reason));
    return -1;
}

static void update_trust(struct site_client *client)
{
    client->trusted = gj_rpc_is_paired(client->websocket->session);
    client->deadline_s =
        client->trusted ? INFINITY : fmin(client->deadline_s, loop_now_s() + SITE_PATIENCE_S);
}

void websocket_revoke(struct site_client *client)
{
    gj_rpc_revoke(client->websocket->session);
    update_trust(client);
}

// Only from the timer: paused in the middle of a TLS record, libwebsockets drops the connection.
int websocket_on_timer(struct site_client *client)
{
    struct websocket *websocket = client->websocket;
    const bool paused = !gj_rpc_can_receive(websocket->session);
    if (paused != websocket->paused)
        lws_rx_flow_control(client->wsi, !paused);
    websocket->paused = paused;
    if (paused)
        lws_set_timer_usecs(client->wsi, PAUSE_US);
    return 0;
}

int websocket_on_receive(struct site_client *client, const void *piece, size_t size)
{
    struct websocket *websocket = client->websocket;
    if (lws_frame_is_binary(client->wsi))
        return hang_up(client, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "send JSON as text");
    const size_t most = client->trusted ? GJ_RPC_MAX_MESSAGE_BYTES : GJ_RPC_MAX_UNPAIRED_BYTES;
    if (websocket->size + size > most)
        return hang_up(client, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "the message is too long");
    char *grown = realloc(websocket->message, websocket->size + size + 1);
    if (!grown)
        return -1;
    websocket->message = grown;
    if (size > 0)
        memcpy(grown + websocket->size, piece, size);
    websocket->size += size;
    if (!lws_is_final_fragment(client->wsi))
        return 0;

    gj_rpc_receive(websocket->session, websocket->message, websocket->size);
    websocket->size = 0;
    update_trust(client);
    if (!gj_rpc_can_receive(websocket->session))
        lws_set_timer_usecs(client->wsi, 0);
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

int websocket_on_writable(struct site_client *client)
{
    struct gj_rpc *session = client->websocket->session;
    bool more = true;
    // What the socket does not take, libwebsockets keeps without limit: so stop when it has to.
    for (int i = 0; more && i < MAX_WRITES_AT_ONCE && !lws_partial_buffered(client->wsi); i++) {
        struct gj_message message;
        more = gj_rpc_next(session, &message);
        if (more && !send_message(client->wsi, &message))
            return -1;
    }
    if (more)
        wake(client);
    const enum gj_rpc_ending ending = gj_rpc_ending(session);
    if (more || ending == GJ_RPC_OPEN)
        return 0;
    return hang_up(client, ending,
                   ending == GJ_RPC_BAD_TOKEN ? "the token is wrong or revoked"
                                              : "too many clients");
}
