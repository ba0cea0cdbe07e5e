#include "daemon/net/response.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define DOWNLOAD_PATIENCE_S 30.0

enum { HEAD_BYTES = 2048, PART_BYTES = 32768, DISK_WAIT_US = 2000, MAX_DISK_WAITS = 500 };

bool response_begin(struct connection *connection)
{
    response_end(connection);
    connection->response = malloc(sizeof *connection->response);
    if (connection->response)
        *connection->response = (struct http_response){.fd = -1};
    return connection->response != NULL;
}

void response_end(struct connection *connection)
{
    struct http_response *response = connection->response;
    if (!response)
        return;
    if (response->awaiting)
        *response->awaiting = NULL;
    if (response->fd >= 0)
        close(response->fd);
    free(response->owned_body);
    free(response);
    connection->response = NULL;
}

void response_set(struct connection *connection, int status, const char *content_type,
                  const void *body, size_t size)
{
    struct http_response *response = connection->response;
    response->status = status;
    response->content_type = content_type;
    response->body = body;
    response->size = size;
    lws_callback_on_writable(connection->wsi);
}

void response_set_text(struct connection *connection, int status, const char *text)
{
    response_set(connection, status, "text/plain; charset=utf-8", text, strlen(text));
}

void response_set_owned(struct connection *connection, const char *content_type, char *text)
{
    connection->response->owned_body = text;
    if (text)
        response_set(connection, HTTP_STATUS_OK, content_type, text, strlen(text));
    else
        response_set_text(connection, HTTP_STATUS_SERVICE_UNAVAILABLE, "Out of memory.\n");
}

void response_set_file(struct connection *connection, int fd)
{
    struct stat file;
    connection->response->fd = fd;
    response_set(connection, HTTP_STATUS_OK, "audio/wav", NULL, 0);
    connection->response->size = fstat(fd, &file) == 0 ? file.st_size : 0;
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
    if (response->fd >= 0)
        add_attachment(&head, response->file_name);
    if (response->status == HTTP_STATUS_UNAUTHORIZED)
        add_header(&head, "www-authenticate:", "Bearer");
    if (response->status == HTTP_STATUS_METHOD_NOT_ALLOWED)
        add_header(&head, "allow:", "GET");
    return !head.failed &&
           lws_finalize_write_http_header(wsi, buffer + LWS_PRE, &head.next, head.end) == 0;
}

// Takes only what the kernel has in memory, so that a slow card does not hold up the control
// thread. 0 means "not yet", and -1 failure.
static ssize_t read_file(struct http_response *response, void *part, size_t size)
{
    const off_t offset = (off_t)response->sent;
    ssize_t n_read = preadv2(response->fd, &(struct iovec){part, size}, 1, offset, RWF_NOWAIT);
    if (n_read < 0 && errno == EAGAIN && response->n_waits_for_disk++ < MAX_DISK_WAITS) {
        posix_fadvise(response->fd, offset, 16 * PART_BYTES, POSIX_FADV_WILLNEED);
        return 0;
    }
    if (n_read <= 0) // not every file system can do it
        n_read = pread(response->fd, part, size, offset);
    response->n_waits_for_disk = 0;
    return n_read > 0 ? n_read : -1;
}

// Returns as read_file does.
static ssize_t write_part(struct lws *wsi, struct http_response *response)
{
    unsigned char buffer[LWS_PRE + PART_BYTES];
    const uint64_t left = response->size - response->sent;
    ssize_t size = left < PART_BYTES ? (ssize_t)left : PART_BYTES;
    if (response->fd >= 0)
        size = read_file(response, buffer + LWS_PRE, size);
    else
        memcpy(buffer + LWS_PRE, (const char *)response->body + response->sent, size);
    if (size <= 0)
        return size;
    response->sent += size;
    const enum lws_write_protocol kind =
        response->sent == response->size ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP;
    return lws_write(wsi, buffer + LWS_PRE, size, kind) < 0 ? -1 : size;
}

enum response_progress response_write(struct connection *connection)
{
    struct http_response *response = connection->response;
    if (!response->head_sent && !write_head(connection->wsi, response))
        return RESPONSE_FAILED;
    response->head_sent = true;
    if (response->head_only || response->size == 0)
        return RESPONSE_SENT;
    const ssize_t written = write_part(connection->wsi, response);
    if (written < 0)
        return RESPONSE_FAILED;
    if (response->fd >= 0)
        connection->deadline_s = loop_now_s() + DOWNLOAD_PATIENCE_S;
    if (response->sent == response->size)
        return RESPONSE_SENT;
    if (written == 0)
        lws_set_timer_usecs(connection->wsi, DISK_WAIT_US);
    else
        lws_callback_on_writable(connection->wsi);
    return RESPONSE_UNDER_WAY;
}
