// The envelope of JSON-RPC 2.0: messages, batches, ids and errors. It knows no method. Any thread.
#pragma once

#include "protocol/control/control.h"

struct gj_request;

struct gj_jsonrpc_handler {
    void *context;
    // Must answer the request once, now or later. `params` is never NULL. Returns false to have the
    // rest of a batch ignored.
    bool (*call)(void *context, struct gj_request *request, const char *method, json_t *params);
    // The response to one message, once all of its requests are answered.
    void (*respond)(void *context, json_t *response);
};

// Returns the number of calls that the message counts for.
size_t gj_jsonrpc_receive(const struct gj_jsonrpc_handler *handler, const char *text, size_t size);

void gj_request_answer(struct gj_request *request, const struct gj_outcome *outcome);
void gj_request_refuse(struct gj_request *request, enum gj_refusal refusal, const char *reason);

// Compact text, to be freed. Takes over `value`.
char *gj_json_text(json_t *value);
