#include "protocol/rpc/jsonrpc.h"

#include "protocol/control/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 8, MAX_BATCH = 32 };

// The answers to one message, which go out together when the last has come.
struct exchange {
    struct gj_jsonrpc_handler handler;
    bool is_batch;
    json_t *answers;
    int n_holds;
};

struct gj_request {
    struct exchange *exchange;
    json_t *id; // NULL for a notification
};

char *gj_json_text(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(value);
    return text;
}

static void release(struct exchange *exchange)
{
    if (--exchange->n_holds > 0)
        return;
    json_t *first = json_array_get(exchange->answers, 0);
    if (first)
        exchange->handler.respond(exchange->handler.context,
                                  exchange->is_batch ? exchange->answers : first);
    json_decref(exchange->answers);
    free(exchange);
}

static void answer(struct exchange *exchange, json_t *id, const struct gj_outcome *outcome)
{
    if (!id)
        return;
    json_t *response = json_pack("{ss sO}", "jsonrpc", "2.0", "id", id);
    if (outcome->refusal)
        json_object_set_new(response, "error",
                            json_pack("{si so sO*}", "code", outcome->refusal, "message",
                                      gj_text_to_json(outcome->reason), "data", outcome->result));
    else
        json_object_set(response, "result", outcome->result);
    json_array_append_new(exchange->answers, response);
}

static void refuse(struct exchange *exchange, json_t *id, enum gj_refusal refusal,
                   const char *reason)
{
    answer(exchange, id, &(struct gj_outcome){refusal, reason, NULL});
}

void gj_request_answer(struct gj_request *request, const struct gj_outcome *outcome)
{
    answer(request->exchange, request->id, outcome);
    release(request->exchange);
    json_decref(request->id);
    free(request);
}

void gj_request_refuse(struct gj_request *request, enum gj_refusal refusal, const char *reason)
{
    gj_request_answer(request, &(struct gj_outcome){refusal, reason, NULL});
}

// False if the rest of the batch is to be ignored.
static bool take_request(struct exchange *exchange, const json_t *request)
{
    json_t *id = json_object_get(request, "id"), *params = json_object_get(request, "params");
    const json_t *version = json_object_get(request, "jsonrpc");
    const char *name = json_string_value(json_object_get(request, "method"));
    const bool good_id = !id || json_is_string(id) || json_is_number(id) || json_is_null(id);
    const bool good_version =
        !version || (json_is_string(version) && strcmp(json_string_value(version), "2.0") == 0);
    if (!name || !good_id || !good_version) {
        refuse(
            exchange, id && good_id ? id : json_null(), GJ_REFUSED_REQUEST,
            "a request is {\"jsonrpc\": \"2.0\", \"id\": ..., \"method\": ..., \"params\": {...}}");
        return true;
    }
    struct gj_request *open = malloc(sizeof *open);
    if (!open) {
        refuse(exchange, id, GJ_REFUSED_BUSY, "out of memory");
        return false;
    }
    *open = (struct gj_request){exchange, json_incref(id)};
    exchange->n_holds++;
    // Client libraries write "no parameters" in all of these ways.
    const bool none =
        !params || json_is_null(params) || (json_is_array(params) && json_array_size(params) == 0);
    params = none ? json_object() : json_incref(params);
    const bool go_on = exchange->handler.call(exchange->handler.context, open, name, params);
    json_decref(params);
    return go_on;
}

// Checked on the text, so that nothing is built for a message that is refused.
static bool is_shallow(const char *text, size_t size)
{
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < size && depth <= MAX_DEPTH; i++) {
        if (text[i] == '"')
            quoted = !quoted;
        else if (quoted)
            i += text[i] == '\\';
        else
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    }
    return depth <= MAX_DEPTH;
}

static json_t *parse(struct exchange *exchange, const char *text, size_t size)
{
    struct gj_error error;
    if (!is_shallow(text, size)) {
        gj_fail(&error, "a message may be nested %d deep", MAX_DEPTH);
        refuse(exchange, json_null(), GJ_REFUSED_REQUEST, error.text);
        return NULL;
    }
    json_error_t cause;
    json_t *message = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
    if (!message) {
        gj_fail(&error, "not JSON: %s", gj_text_of_json_error(&cause));
        refuse(exchange, json_null(), GJ_REFUSED_SYNTAX, error.text);
    }
    return message;
}

// Returns the number of calls.
static size_t take_message(struct exchange *exchange, const json_t *message)
{
    const size_t n_calls = json_array_size(message);
    if (n_calls == 0) {
        take_request(exchange, message);
        return 1;
    }
    if (n_calls > MAX_BATCH) {
        struct gj_error error;
        gj_fail(&error, "a batch may hold %d calls", MAX_BATCH);
        refuse(exchange, json_null(), GJ_REFUSED_REQUEST, error.text);
        return MAX_BATCH;
    }
    exchange->is_batch = true;
    for (size_t i = 0; i < n_calls; i++)
        if (!take_request(exchange, json_array_get(message, i)))
            break;
    return n_calls;
}

size_t gj_jsonrpc_receive(const struct gj_jsonrpc_handler *handler, const char *text, size_t size)
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return 1;
    *exchange = (struct exchange){.handler = *handler, .answers = json_array(), .n_holds = 1};
    json_t *message = parse(exchange, text, size);
    const size_t n_calls = message ? take_message(exchange, message) : 1;
    json_decref(message);
    release(exchange);
    return n_calls;
}
