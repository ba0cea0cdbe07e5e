#include "daemon/net/http_response.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DOWNLOAD_PATIENCE_S 30.0

enum { HEAD_BYTES = 2048, PART_BYTES = 32768 };

bool http_response_begin(struct site_client *client)
{
    http_response_end(client);
    client->response = calloc(1, sizeof *client->response);
    return client->response != NULL;
}

void http_response_end(struct site_client *client)
{
    struct http_response *response = client->response;
    if (!response)
        return;
    if (response->awaiting)
        *response->awaiting = NULL;
    download_close(response->download);
    free(response->owned_body);
    free(response);
    client->response = NULL;
}

void http_response_set(struct site_client *client, int status, const char *content_type,
                       const void *body, size_t size)
{
    struct http_response *response = client->response;
    response->status = status;
    response->content_type = content_type;
    response->body = body;
    response->size = size;
    lws_callback_on_writable(client->wsi);
}

void http_response_set_text(struct site_client *client, int status, const char *text)
{
    http_response_set(client, status, "text/plain; charset=utf-8", text, strlen(text));
}

void http_response_set_owned(struct site_client *client, const char *content_type, char *text)
{
    client->response->owned_body = text;
    if (text)
        http_response_set(client, HTTP_STATUS_OK, content_type, text, strlen(text));
    else
        http_response_set_text(client, HTTP_STATUS_SERVICE_UNAVAILABLE, "Out of memory.\n");
}

static void on_file_read(void *context)
{
    struct site_client *client = context;
    struct http_response *response = client->response;
    if (!response->status) {
        http_response_set(client, HTTP_STATUS_OK, "audio/wav", NULL, 0);
        response->size = download_size(response->download);
    }
    lws_callback_on_writable(client->wsi);
}

void http_response_set_file(struct site_client *client, int fd)
{
    client->deadline_s = loop_now_s() + DOWNLOAD_PATIENCE_S;
    client->response->download = download_open(client->site->reader, fd, on_file_read, client);
    if (!client->response->download)
        http_response_set_owned(client, NULL, NULL);
}

struct head {
    struct lws *wsi;
    unsigned char *next, *end;
    bool failed;
};

static void add_header(struct head *head, const char *name, const char *value)
{
    head->failed |= lws_add_http_header_by_name(head->wsi, (const unsigned char *)name,
                                                (const unsigned char *)value, (int)strlen(value),
                                                &head->next, head->end) != 0;
}

static void add_policy(struct head *head, const char *host)
{
    // Older Safari does not count WebSockets as 'self'.
    char sockets[2 * SERVER_HOST_SIZE + 64] = "", policy[sizeof sockets + 256];
    if (*host && *host != '[')
        snprintf(sockets, sizeof sockets, " ws://%s wss://%s", host, host);
    snprintf(policy, sizeof policy,
             "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
             "connect-src 'self'%s; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
             sockets);
    add_header(head, "content-security-policy:", policy);
    add_header(head, "x-content-type-options:", "nosniff");
    add_header(head, "cross-origin-resource-policy:", "same-origin");
    add_header(head, "referrer-policy:", "no-referrer");
    add_header(head, "cache-control:", "no-store");
}

static void add_attachment(struct head *head, const char *file_name)
{
    char plain[GJ_NAME_SIZE] = "", value[sizeof plain + 32];
    for (size_t i = 0; file_name[i]; i++)
        plain[i] =
            isalnum((unsigned char)file_name[i]) || strchr(".-", file_name[i]) ? file_name[i] : '_';
    snprintf(value, sizeof value, "attachment; filename=\"%s\"", plain);
    add_header(head, "content-disposition:", value);
}

static bool write_head(struct lws *wsi, const struct http_response *response)
{
    unsigned char buffer[LWS_PRE + HEAD_BYTES];
    struct head head = {wsi, buffer + LWS_PRE, buffer + sizeof buffer, false};
    head.failed = lws_add_http_common_headers(wsi, response->status, response->content_type,
                                              response->size, &head.next, head.end) != 0;
    add_policy(&head, response->host);
    for (int i = 0; i < response->n_cookies; i++)
        add_header(&head, "set-cookie:", response->cookies[i]);
    if (response->download)
        add_attachment(&head, response->file_name);
    if (response->status == HTTP_STATUS_UNAUTHORIZED)
        add_header(&head, "www-authenticate:", "Bearer");
    if (response->status == HTTP_STATUS_METHOD_NOT_ALLOWED)
        add_header(&head, "allow:", "GET");
    return !head.failed &&
           lws_finalize_write_http_header(wsi, buffer + LWS_PRE, &head.next, head.end) == 0;
}

// Returns as download_take does.
static ssize_t write_part(struct lws *wsi, struct http_response *response)
{
    unsigned char buffer[LWS_PRE + PART_BYTES];
    const uint64_t left = response->size - response->sent;
    ssize_t size = left < PART_BYTES ? (ssize_t)left : PART_BYTES;
    if (response->download)
        size = download_take(response->download, buffer + LWS_PRE, size);
    else
        memcpy(buffer + LWS_PRE, (const char *)response->body + response->sent, size);
    if (size <= 0)
        return size;
    response->sent += size;
    const enum lws_write_protocol kind =
        response->sent == response->size ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP;
    return lws_write(wsi, buffer + LWS_PRE, size, kind) < 0 ? -1 : size;
}

enum http_response_progress http_response_write(struct site_client *client)
{
    struct http_response *response = client->response;
    if (!response->head_sent && !write_head(client->wsi, response))
        return HTTP_RESPONSE_FAILED;
    response->head_sent = true;
    if (response->head_only || response->size == 0)
        return HTTP_RESPONSE_SENT;
    const ssize_t written = write_part(client->wsi, response);
    if (written < 0)
        return HTTP_RESPONSE_FAILED;
    if (response->download && written > 0)
        client->deadline_s = loop_now_s() + DOWNLOAD_PATIENCE_S;
    if (response->sent == response->size)
        return HTTP_RESPONSE_SENT;
    if (written > 0)
        lws_callback_on_writable(client->wsi);
    return HTTP_RESPONSE_UNDER_WAY;
}
