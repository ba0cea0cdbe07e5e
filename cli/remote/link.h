// The way to a daemon on this machine: a WebSocket and downloads, as calls that block.
#pragma once

#include "cli/files/output_file.h"
#include "protocol/stored/locate.h"

#include <jansson.h>

struct link;

// Connects the WebSocket. NULL, with the cause, on failure.
struct link *link_open(const struct gj_endpoint *endpoint, struct gj_error *error);

// Accepts NULL.
void link_close(struct link *link);

// Sends the message with the next link_receive, and takes it over. One at a time.
void link_send(struct link *link, json_t *message);

// The next message, to be released. NULL, with the cause, if the daemon closed or fell silent.
json_t *link_receive(struct link *link, struct gj_error *error);

// Whether the daemon closed the WebSocket because of the token.
bool link_was_denied(const struct link *link);

// Writes the whole body at `path` to the file.
bool link_download(struct link *link, const char *path, struct output_file *file,
                   struct gj_error *error);
