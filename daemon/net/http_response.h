// Sends one HTTP response, from memory or from a file, as fast as the client takes it. Control
// thread only.
#pragma once

#include "daemon/net/download.h"
#include "daemon/net/site.h"

enum { HTTP_MAX_COOKIES = 8 };

struct http_response {
    int status; // 0 until it is ready to send
    const char *content_type;
    const void *body;
    char *owned_body;          // freed with the response
    struct download *download; // the body, if that is a file
    uint64_t size, sent;
    bool head_only, head_sent;
    char cookies[HTTP_MAX_COOKIES][24]; // to be set
    int n_cookies;
    char host[SERVER_HOST_SIZE + 8]; // the request's, once it is allowed
    char file_name[GJ_NAME_SIZE];    // of a download
    struct site_client **awaiting;   // while the daemon opens the file: its way back here
};

// Gives the client an empty response. False if out of memory.
bool http_response_begin(struct site_client *client);

// Does nothing if there is none.
void http_response_end(struct site_client *client);

// These make it ready. The body must last.
void http_response_set(struct site_client *client, int status, const char *content_type,
                       const void *body, size_t size);
void http_response_set_text(struct site_client *client, int status, const char *text);

// These take over `text`, which is NULL for want of memory, and `fd`.
void http_response_set_owned(struct site_client *client, const char *content_type, char *text);
void http_response_set_file(struct site_client *client, int fd);

enum http_response_progress { HTTP_RESPONSE_FAILED, HTTP_RESPONSE_UNDER_WAY, HTTP_RESPONSE_SENT };

// Writes the next part, and arranges to be called again if there is more.
enum http_response_progress http_response_write(struct site_client *client);
