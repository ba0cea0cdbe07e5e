// Sends one HTTP response, from memory or from a file, as fast as the client takes it. Control
// thread only.
#pragma once

#include "daemon/net/site.h"

struct http_response {
    int status; // 0 until it is ready to send
    const char *content_type;
    const void *body;
    char *owned_body; // freed with the response
    int fd;           // the body, if that is a file; or -1
    uint64_t size, sent;
    bool head_only, head_sent;
    int n_waits_for_disk;
    char host[SERVER_HOST_SIZE + 8]; // the request's, once it is allowed
    char file_name[GJ_NAME_SIZE];    // of a download
    struct connection **awaiting;    // while the host opens the file: its way back here
};

// Gives the connection an empty response. False if out of memory.
bool response_begin(struct connection *connection);

// Does nothing if there is none.
void response_end(struct connection *connection);

// These make it ready. The body must last.
void response_set(struct connection *connection, int status, const char *content_type,
                  const void *body, size_t size);
void response_set_text(struct connection *connection, int status, const char *text);

// These take over `text`, which is NULL for want of memory, and `fd`.
void response_set_owned(struct connection *connection, const char *content_type, char *text);
void response_set_file(struct connection *connection, int fd);

enum response_progress { RESPONSE_FAILED, RESPONSE_UNDER_WAY, RESPONSE_SENT };

// Writes the next part, and arranges to be called again if there is more.
enum response_progress response_write(struct connection *connection);
