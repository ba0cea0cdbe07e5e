#include "daemon/net/http.h"

#include "daemon/net/access.h"
#include "daemon/net/cookie.h"
#include "daemon/net/http_response.h"
#include "protocol/control/commands.h"
#include "protocol/control/metrics.h"
#include "protocol/control/text.h"
#include "protocol/osc/oscquery.h"
#include "protocol/rpc/jsonrpc.h"
#include "web/assets.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <syslog.h>
#include <unistd.h>

#define REFUSAL_LOG_INTERVAL_S 60.0

enum { MAX_DOWNLOADS = 8 };

// A page whose WebSocket is refused is not told why, so the log must say it.
static void log_refusal(const struct site_client *client, const char *cause)
{
    struct site *site = client->site;
    if (loop_now_s() < site->quiet_until_s)
        return;
    site->quiet_until_s = loop_now_s() + REFUSAL_LOG_INTERVAL_S;
    char peer[NET_ADDRESS_TEXT_SIZE];
    net_address_format(&client->peer, peer);
    struct gj_error line;
    gj_fail(&line, "refused a request from %s: %s", peer, cause);
    site->log(LOG_NOTICE, line.text);
}

// False, with the response set, for a request that a stranger's page may have made.
static bool check_host_and_origin(struct site_client *client)
{
    char host[sizeof client->response->host] = "", origin[sizeof host + 8] = "";
    struct gj_error cause;
    if (lws_hdr_copy(client->wsi, host, sizeof host, WSI_TOKEN_HOST) <= 0 ||
        !access_allows_host(client->site->options, host)) {
        gj_fail(&cause, "it asks for '%.80s'; --host NAME would allow that name", host);
        log_refusal(client, cause.text);
        http_response_set_text(
            client, HTTP_STATUS_FORBIDDEN,
            "gjbeamd does not answer to this name. Use its address, or start it with "
            "--host NAME.\n");
        return false;
    }
    if (lws_hdr_copy(client->wsi, origin, sizeof origin, WSI_TOKEN_ORIGIN) < 0 ||
        !access_allows_origin(origin, host)) {
        gj_fail(&cause,
                "its Origin '%.80s' is not its Host '%.80s'; a proxy must pass on the browser's "
                "Host header (nginx: proxy_set_header Host $http_host)",
                origin, host);
        log_refusal(client, cause.text);
        http_response_set_text(client, HTTP_STATUS_FORBIDDEN, "Other sites may not use gjbeamd.\n");
        return false;
    }
    memcpy(client->response->host, host, sizeof host);
    return true;
}

// False, with the response set, if the request lacks the token.
static bool check_token(struct site_client *client)
{
    static const char scheme[] = "Bearer ";
    char header[128];
    if (lws_hdr_copy(client->wsi, header, sizeof header, WSI_TOKEN_HTTP_AUTHORIZATION) > 0 &&
        strncasecmp(header, scheme, sizeof scheme - 1) == 0 &&
        gj_text_trim(header, sizeof header, header + sizeof scheme - 1) &&
        gj_token_matches(&client->site->control->token, header))
        return true;
    http_response_set_text(client, HTTP_STATUS_UNAUTHORIZED,
                           "This needs the header 'Authorization: Bearer TOKEN'.\n");
    return false;
}

// False, with the response set, if no download can start now.
static bool check_download(struct site_client *client)
{
    int n_downloads = 0;
    const struct site_client *other;
    TAILQ_FOREACH (other, &client->site->clients, link)
        n_downloads += other->trusted && other->response;
    if (n_downloads >= MAX_DOWNLOADS)
        http_response_set_text(client, HTTP_STATUS_SERVICE_UNAVAILABLE,
                               "Too many downloads are running.\n");
    return n_downloads < MAX_DOWNLOADS;
}

static void recording_opened(void *context, const struct gj_outcome *outcome)
{
    struct site_client *client = *(struct site_client **)context;
    free(context);
    const int fd = outcome->refusal ? -1 : (int)json_integer_value(outcome->result);
    if (!client) {
        if (fd >= 0)
            close(fd);
        return;
    }
    client->response->awaiting = NULL;
    if (fd >= 0)
        http_response_set_file(client, fd);
    else
        http_response_set_text(client, HTTP_STATUS_NOT_FOUND, "That recording cannot be opened.\n");
}

static void serve_recording(struct site_client *client, const char *name)
{
    struct http_response *response = client->response;
    response->awaiting = malloc(sizeof(void *));
    if (!response->awaiting) {
        http_response_set_owned(client, NULL, NULL);
        return;
    }
    *response->awaiting = client;
    client->trusted = true;
    snprintf(response->file_name, sizeof response->file_name, "%s", name);
    const struct gj_call call = {
        .command = &gj_command_recordings_open,
        .params = json_pack("{so}", "name", gj_text_to_json(name)),
        .answer = recording_opened,
        .context = response->awaiting,
    };
    gj_control_call(client->site->control, &call);
    json_decref(call.params);
}

static void serve_ticket(struct site_client *client, const char *secret)
{
    if (client->response->head_only) { // or a look at the link would use it up
        http_response_set_text(client, HTTP_STATUS_METHOD_NOT_ALLOWED, "");
        return;
    }
    if (!check_download(client))
        return;
    const char *name = gj_tickets_redeem(&client->site->control->tickets, secret, loop_now_s());
    if (name)
        serve_recording(client, name);
    else
        http_response_set_text(client, HTTP_STATUS_FORBIDDEN,
                               "This link is used up or too old. Ask for the recording again.\n");
}

static void serve_metrics(struct site_client *client)
{
    json_t *status = gj_feed_status(client->site->feed);
    http_response_set_owned(client, "text/plain; version=0.0.4; charset=utf-8",
                            gj_metrics_text(status, client->site->osc));
    json_decref(status);
}

static void serve_asset(struct site_client *client, const char *path)
{
    for (size_t i = 0; i < n_web_assets; i++) {
        const struct web_asset *asset = &web_assets[i];
        if (strcmp(asset->path, strcmp(path, "/") == 0 ? "/index.html" : path) == 0) {
            http_response_set(client, HTTP_STATUS_OK, asset->content_type, asset->bytes,
                              asset->size);
            return;
        }
    }
    http_response_set_text(client, HTTP_STATUS_NOT_FOUND, "There is nothing here.\n");
}

static void serve_oscquery(struct site_client *client, const char *path)
{
    const struct site *site = client->site;
    char attribute[32];
    int status = HTTP_STATUS_BAD_REQUEST;
    json_t *answer = NULL;
    if (lws_hdr_copy(client->wsi, attribute, sizeof attribute, WSI_TOKEN_HTTP_URI_ARGS) >= 0) {
        attribute[strcspn(attribute, "=")] = '\0';
        answer = gj_oscquery_get(&site->osc->space, path, attribute,
                                 net_address_port(site->osc_address), &status);
    }
    if (answer)
        http_response_set_owned(client, "application/json", gj_json_text(answer));
    else
        http_response_set_text(client, status, "");
}

static void serve_failed_upgrade(struct site_client *client)
{
    log_refusal(client, "it asks for /ws with no Upgrade header, which a proxy must pass on");
    http_response_set_text(client, HTTP_STATUS_BAD_REQUEST, "This is a WebSocket.\n");
}

// The rest of `path`, or NULL.
static const char *under(const char *folder, const char *path)
{
    return strncmp(path, folder, strlen(folder)) == 0 ? path + strlen(folder) : NULL;
}

static void route(struct site_client *client, const char *path)
{
    const char *recording = under("/recordings/", path), *ticket = under("/download/", path);
    if (client->door == SITE_OSCQUERY) {
        serve_oscquery(client, path);
    } else if (ticket) {
        serve_ticket(client, ticket);
    } else if (recording) {
        if (check_token(client) && check_download(client))
            serve_recording(client, recording);
    } else if (under(COOKIE_FOLDER, path)) {
        cookie_expire(client);
    } else if (strcmp(path, "/ws") == 0) {
        serve_failed_upgrade(client);
    } else if (strcmp(path, "/metrics") == 0) {
        if (check_token(client))
            serve_metrics(client);
    } else {
        serve_asset(client, path);
    }
}

// Sends a short response at once, and has the connection closed.
static int turn_away(struct site_client *client)
{
    http_response_write(client);
    return -1;
}

int http_on_request(struct site_client *client, const char *path)
{
    if (!http_response_begin(client))
        return -1;
    char *uri;
    int uri_length;
    const int method = lws_http_get_uri_and_method(client->wsi, &uri, &uri_length);
    if (method != LWSHUMETH_GET && method != LWSHUMETH_HEAD) {
        http_response_set_text(client, HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET is served.\n");
        return turn_away(client);
    }
    // The connection's own deadline takes the place of libwebsockets' timeout.
    lws_set_timeout(client->wsi, NO_PENDING_TIMEOUT, 0);
    client->deadline_s = loop_now_s() + SITE_PATIENCE_S;
    client->response->head_only = method == LWSHUMETH_HEAD;
    if (check_host_and_origin(client))
        route(client, path);
    return 0;
}

int http_on_upgrade(struct site_client *client, const char *protocol)
{
    if (!http_response_begin(client))
        return -1;
    if (!check_host_and_origin(client))
        return turn_away(client);
    if (strcasecmp(protocol, "websocket") != 0) {
        http_response_set_text(client, HTTP_STATUS_BAD_REQUEST,
                               "Use HTTP/1.1, with no upgrade to HTTP/2.\n");
        return turn_away(client);
    }
    char path[8];
    if (client->door != SITE_PAGE ||
        lws_hdr_copy(client->wsi, path, sizeof path, WSI_TOKEN_GET_URI) <= 0 ||
        strcmp(path, "/ws") != 0) {
        http_response_set_text(client, HTTP_STATUS_NOT_FOUND,
                               "The WebSocket is at /ws on the page's port.\n");
        return turn_away(client);
    }
    http_response_end(client);
    return 0;
}

int http_on_writable(struct site_client *client)
{
    if (!client->response || !client->response->status)
        return 0;
    const enum http_response_progress progress = http_response_write(client);
    if (progress != HTTP_RESPONSE_SENT)
        return progress == HTTP_RESPONSE_FAILED ? -1 : 0;
    http_response_end(client);
    client->trusted = false;
    return lws_http_transaction_completed(client->wsi) ? -1 : 0;
}
