#include "cli/remote/link.h"

#include "cli/remote/reach.h"
#include "protocol/rpc/rpc.h"

#include <libwebsockets.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATIENCE_S = 20, CHUNK_BYTES = 65536 };

// The state of one connection.
struct channel {
    bool open, closed;
    struct gj_error failure; // empty unless the cause is known
};

struct link {
    struct lws_context *context;
    struct host_and_port address;
    bool tls;
    lws_sorted_usec_list_t deadline;
    bool timed_out;

    struct channel websocket;
    struct lws *socket;
    int close_code;
    char *outgoing;
    FILE *incoming; // gathers the pieces of a message in `text`
    char *text;
    size_t text_size;
    json_t *received; // an array of messages

    struct channel download;
    struct output_file *file;
    bool downloaded;
};

static void on_deadline(lws_sorted_usec_list_t *deadline)
{
    struct link *link = lws_container_of(deadline, struct link, deadline);
    link->timed_out = true;
    lws_cancel_service(link->context);
}

static void renew_deadline(struct link *link)
{
    lws_sul_schedule(link->context, 0, &link->deadline, on_deadline, PATIENCE_S * LWS_US_PER_SEC);
}

static int write_outgoing(struct link *link)
{
    if (!link->outgoing)
        return 0;
    const size_t size = strlen(link->outgoing + LWS_PRE);
    const int written =
        lws_write(link->socket, (unsigned char *)link->outgoing + LWS_PRE, size, LWS_WRITE_TEXT);
    free(link->outgoing);
    link->outgoing = NULL;
    return written < 0 ? -1 : 0;
}

static int gather_incoming(struct link *link, const void *piece, size_t size)
{
    fwrite(piece, 1, size, link->incoming);
    if (!lws_is_final_fragment(link->socket))
        return 0;
    fflush(link->incoming);
    json_t *message = json_loadb(link->text, link->text_size, 0, NULL);
    rewind(link->incoming);
    return json_array_append_new(link->received, message);
}

static int on_websocket(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    (void)socket;
    struct link *link = user;
    const unsigned char *bytes = in;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        link->websocket.open = true;
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_outgoing(link);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return gather_incoming(link, in, size);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        link->close_code = size >= 2 ? bytes[0] << 8 | bytes[1] : 0;
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        gj_fail(&link->websocket.failure, "cannot connect to the daemon at %s, port %d: %s",
                link->address.host, link->address.port, in ? (const char *)in : "no answer");
        link->websocket.closed = true;
        return 0;
    case LWS_CALLBACK_CLIENT_CLOSED:
        link->websocket.closed = true;
        return 0;
    default:
        return 0;
    }
}

static int read_body(struct lws *socket)
{
    char buffer[LWS_PRE + CHUNK_BYTES], *start = buffer + LWS_PRE;
    int size = CHUNK_BYTES;
    return lws_http_client_read(socket, &start, &size) < 0 ? -1 : 0;
}

static int on_download(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                       size_t size)
{
    struct link *link = user;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        link->download.open = lws_http_client_http_response(socket) == HTTP_STATUS_OK ||
                              gj_fail(&link->download.failure, "the daemon answered HTTP %u",
                                      lws_http_client_http_response(socket));
        link->download.closed = !link->download.open;
        return link->download.open ? 0 : -1;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return read_body(socket);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        renew_deadline(link);
        return output_file_write(link->file, in, size, &link->download.failure) ? 0 : -1;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        link->downloaded = !link->download.failure.text[0];
        link->download.closed = true;
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        link->download.closed = true;
        return 0;
    default:
        return 0;
    }
}

static const struct lws_protocols protocols[] = {
    {.name = "websocket", .callback = on_websocket},
    {.name = "download", .callback = on_download},
    {0},
};

// The certificate is not checked: it need not name this address, and the lock on the state folder
// has already shown that the daemon is the one who holds the port.
static struct lws *connect_to(struct link *link, const char *path, bool is_download)
{
    char host[sizeof link->address.host + 8];
    snprintf(host, sizeof host, "%s:%d", link->address.host, link->address.port);
    char bare[sizeof link->address.host];
    host_without_brackets(link->address.host, bare);
    const int tls = LCCSCF_USE_SSL | LCCSCF_ALLOW_SELFSIGNED | LCCSCF_ALLOW_EXPIRED |
                    LCCSCF_ALLOW_INSECURE | LCCSCF_SKIP_SERVER_CERT_HOSTNAME_CHECK;
    const struct lws_client_connect_info info = {
        .context = link->context,
        .address = bare,
        .port = link->address.port,
        .ssl_connection = link->tls ? tls : 0,
        .alpn = "http/1.1",
        .host = host,
        .path = path,
        .method = is_download ? "GET" : NULL,
        .local_protocol_name = protocols[is_download].name,
        .userdata = link,
    };
    renew_deadline(link);
    return lws_client_connect_via_info(&info);
}

// Waits for one event. False, with the cause, if none can come.
static bool serve(struct link *link, const struct channel *channel, struct gj_error *error)
{
    if (channel->failure.text[0])
        return gj_fail(error, "%s", channel->failure.text);
    if (link_was_denied(link))
        return gj_fail(error, "the token was revoked");
    if (link->timed_out)
        return gj_fail(error, "the daemon has not answered for %d s", PATIENCE_S);
    if (channel->closed || lws_service(link->context, 0) < 0)
        return gj_fail(error, "the daemon closed the connection");
    return true;
}

static bool start(struct link *link, struct gj_error *error)
{
    // libwebsockets would send even loopback traffic, and so the token, to a proxy.
    unsetenv("http_proxy");
    lws_set_log_level(0, NULL);
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .options = link->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .fd_limit_per_thread = 8,
        .timeout_secs = 2 * PATIENCE_S,
        .uid = -1,
        .gid = -1,
    };
    link->received = json_array();
    link->incoming = open_memstream(&link->text, &link->text_size);
    link->context = lws_create_context(&info);
    if (!link->received || !link->incoming || !link->context)
        return gj_fail(error, "cannot start libwebsockets");

    link->socket = connect_to(link, "/ws", false);
    link->websocket.closed |= !link->socket;
    while (!link->websocket.open)
        if (!serve(link, &link->websocket, error))
            return false;
    return true;
}

struct link *link_open(const struct gj_endpoint *endpoint, struct gj_error *error)
{
    struct link *link = calloc(1, sizeof *link);
    if (!link) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    link->address = reach_from_here(endpoint->http);
    link->tls = endpoint->tls;
    if (start(link, error))
        return link;
    link_close(link);
    return NULL;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    if (link->context)
        lws_context_destroy(link->context);
    if (link->incoming)
        fclose(link->incoming);
    json_decref(link->received);
    free(link->text);
    free(link->outgoing);
    free(link);
}

void link_send(struct link *link, json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    free(link->outgoing);
    // libwebsockets builds the frame's header in front of the text.
    if (!text || asprintf(&link->outgoing, "%*s%s", (int)LWS_PRE, "", text) < 0) {
        link->outgoing = NULL;
        gj_fail(&link->websocket.failure, "out of memory");
    } else if (!link->websocket.closed) {
        lws_callback_on_writable(link->socket);
    }
    free(text);
}

json_t *link_receive(struct link *link, struct gj_error *error)
{
    renew_deadline(link);
    while (json_array_size(link->received) == 0)
        if (!serve(link, &link->websocket, error))
            return NULL;
    json_t *message = json_incref(json_array_get(link->received, 0));
    json_array_remove(link->received, 0);
    return message;
}

bool link_was_denied(const struct link *link)
{
    return link->close_code == GJ_RPC_BAD_TOKEN;
}

bool link_download(struct link *link, const char *path, struct output_file *file,
                   struct gj_error *error)
{
    link->file = file;
    if (!connect_to(link, path, true))
        link->download.closed = true;
    while (!link->downloaded)
        if (!serve(link, &link->download, error))
            return false;
    return true;
}
