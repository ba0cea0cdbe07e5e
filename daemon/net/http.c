#include "daemon/net/http.h"

#include "daemon/net/guard.h"
#include "daemon/net/response.h"
#include "protocol/control/commands.h"
#include "protocol/control/metrics.h"
#include "protocol/control/text.h"
#include "protocol/osc/oscquery.h"
#include "protocol/rpc/jsonrpc.h"
#include "web/assets.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_DOWNLOADS = 8 };

// False, with the response set, for a request that a stranger's page may have made.
static bool check_host_and_origin(struct connection *connection)
{
    char host[sizeof connection->response->host], origin[sizeof host + 8];
    if (lws_hdr_copy(connection->wsi, host, sizeof host, WSI_TOKEN_HOST) <= 0 ||
        !guard_allows_host(connection->site->options, host)) {
        response_set_text(connection, HTTP_STATUS_FORBIDDEN,
                          "gjbeamd does not answer to this name. Use its address, or start it with "
                          "--host NAME.\n");
        return false;
    }
    if (lws_hdr_copy(connection->wsi, origin, sizeof origin, WSI_TOKEN_ORIGIN) < 0 ||
        !guard_allows_origin(origin, host)) {
        response_set_text(connection, HTTP_STATUS_FORBIDDEN, "Other sites may not use gjbeamd.\n");
        return false;
    }
    memcpy(connection->response->host, host, sizeof host);
    return true;
}

// False, with the response set, if the request lacks the token.
static bool check_token(struct connection *connection)
{
    static const char scheme[] = "Bearer ";
    char header[128];
    if (lws_hdr_copy(connection->wsi, header, sizeof header, WSI_TOKEN_HTTP_AUTHORIZATION) > 0 &&
        strncasecmp(header, scheme, sizeof scheme - 1) == 0 &&
        gj_text_trim(header, sizeof header, header + sizeof scheme - 1) &&
        gj_token_matches(&connection->site->control->token, header))
        return true;
    response_set_text(connection, HTTP_STATUS_UNAUTHORIZED,
                      "This needs the header 'Authorization: Bearer TOKEN'.\n");
    return false;
}

// False, with the response set, if no download can start now.
static bool check_download(struct connection *connection)
{
    int n_downloads = 0;
    const struct connection *other;
    TAILQ_FOREACH (other, &connection->site->connections, link)
        n_downloads += other->trusted && other->response;
    if (n_downloads >= MAX_DOWNLOADS)
        response_set_text(connection, HTTP_STATUS_SERVICE_UNAVAILABLE,
                          "Too many downloads are running.\n");
    return n_downloads < MAX_DOWNLOADS;
}

static void recording_opened(void *context, const struct gj_outcome *outcome)
{
    struct connection *connection = *(struct connection **)context;
    free(context);
    const int fd = outcome->refusal ? -1 : (int)json_integer_value(outcome->result);
    if (!connection) {
        if (fd >= 0)
            close(fd);
        return;
    }
    connection->response->awaiting = NULL;
    if (fd >= 0)
        response_set_file(connection, fd);
    else
        response_set_text(connection, HTTP_STATUS_NOT_FOUND, "That recording cannot be opened.\n");
}

static void serve_recording(struct connection *connection, const char *name)
{
    struct http_response *response = connection->response;
    response->awaiting = malloc(sizeof(void *));
    if (!response->awaiting) {
        response_set_owned(connection, NULL, NULL);
        return;
    }
    *response->awaiting = connection;
    connection->trusted = true;
    snprintf(response->file_name, sizeof response->file_name, "%s", name);
    const struct gj_call call = {
        .command = &gj_command_recordings_open,
        .params = json_pack("{so}", "name", gj_text_to_json(name)),
        .answer = recording_opened,
        .context = response->awaiting,
    };
    gj_control_call(connection->site->control, &call);
    json_decref(call.params);
}

static void serve_ticket(struct connection *connection, const char *secret)
{
    if (connection->response->head_only) { // or a look at the link would use it up
        response_set_text(connection, HTTP_STATUS_METHOD_NOT_ALLOWED, "");
        return;
    }
    if (!check_download(connection))
        return;
    const char *name = gj_tickets_redeem(&connection->site->control->tickets, secret, loop_now_s());
    if (name)
        serve_recording(connection, name);
    else
        response_set_text(connection, HTTP_STATUS_FORBIDDEN,
                          "This link is used up or too old. Ask for the recording again.\n");
}

static void serve_metrics(struct connection *connection)
{
    json_t *status = gj_feed_status(connection->site->feed);
    response_set_owned(connection, "text/plain; version=0.0.4; charset=utf-8",
                       gj_metrics_text(status, connection->site->osc));
    json_decref(status);
}

static void serve_asset(struct connection *connection, const char *path)
{
    for (size_t i = 0; i < n_web_assets; i++) {
        const struct web_asset *asset = &web_assets[i];
        if (strcmp(asset->path, strcmp(path, "/") == 0 ? "/index.html" : path) == 0) {
            response_set(connection, HTTP_STATUS_OK, asset->content_type, asset->bytes,
                         asset->size);
            return;
        }
    }
    response_set_text(connection, HTTP_STATUS_NOT_FOUND, "There is nothing here.\n");
}

static void serve_oscquery(struct connection *connection, const char *path)
{
    const struct site *site = connection->site;
    char attribute[32];
    int status = HTTP_STATUS_BAD_REQUEST;
    json_t *answer = NULL;
    if (lws_hdr_copy(connection->wsi, attribute, sizeof attribute, WSI_TOKEN_HTTP_URI_ARGS) >= 0) {
        attribute[strcspn(attribute, "=")] = '\0';
        answer = gj_oscquery_get(&site->osc->space, path, attribute,
                                 net_address_port(site->osc_address), &status);
    }
    if (answer)
        response_set_owned(connection, "application/json", gj_json_text(answer));
    else
        response_set_text(connection, status, "");
}

// The rest of `path`, or NULL.
static const char *under(const char *folder, const char *path)
{
    return strncmp(path, folder, strlen(folder)) == 0 ? path + strlen(folder) : NULL;
}

static void route(struct connection *connection, const char *path)
{
    const char *recording = under("/recordings/", path), *ticket = under("/download/", path);
    if (connection->door == SITE_OSCQUERY) {
        serve_oscquery(connection, path);
    } else if (ticket) {
        serve_ticket(connection, ticket);
    } else if (recording) {
        if (check_token(connection) && check_download(connection))
            serve_recording(connection, recording);
    } else if (strcmp(path, "/metrics") == 0) {
        if (check_token(connection))
            serve_metrics(connection);
    } else {
        serve_asset(connection, path);
    }
}

// Sends a short response at once, and has the connection closed.
static int turn_away(struct connection *connection)
{
    response_write(connection);
    return -1;
}

int http_on_request(struct connection *connection, const char *path)
{
    if (!response_begin(connection))
        return -1;
    char *uri;
    int uri_length;
    const int method = lws_http_get_uri_and_method(connection->wsi, &uri, &uri_length);
    if (method != LWSHUMETH_GET && method != LWSHUMETH_HEAD) {
        response_set_text(connection, HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET is served.\n");
        return turn_away(connection);
    }
    // The connection's own deadline takes the place of libwebsockets' timeout.
    lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
    connection->deadline_s = loop_now_s() + SITE_PATIENCE_S;
    connection->response->head_only = method == LWSHUMETH_HEAD;
    if (check_host_and_origin(connection))
        route(connection, path);
    return 0;
}

int http_on_upgrade(struct connection *connection, const char *protocol)
{
    if (!response_begin(connection))
        return -1;
    if (!check_host_and_origin(connection))
        return turn_away(connection);
    if (strcasecmp(protocol, "websocket") != 0) {
        response_set_text(connection, HTTP_STATUS_BAD_REQUEST,
                          "Use HTTP/1.1, with no upgrade to HTTP/2.\n");
        return turn_away(connection);
    }
    char path[8];
    if (connection->door != SITE_PAGE ||
        lws_hdr_copy(connection->wsi, path, sizeof path, WSI_TOKEN_GET_URI) <= 0 ||
        strcmp(path, "/ws") != 0) {
        response_set_text(connection, HTTP_STATUS_NOT_FOUND,
                          "The WebSocket is at /ws on the page's port.\n");
        return turn_away(connection);
    }
    response_end(connection);
    return 0;
}

int http_on_writable(struct connection *connection)
{
    if (!connection->response || !connection->response->status)
        return 0;
    const enum response_progress progress = response_write(connection);
    if (progress != RESPONSE_SENT)
        return progress == RESPONSE_FAILED ? -1 : 0;
    response_end(connection);
    connection->trusted = false;
    return lws_http_transaction_completed(connection->wsi) ? -1 : 0;
}
