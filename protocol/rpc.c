#include "protocol/rpc.h"

#include "protocol/allowance.h"
#include "protocol/commands.h"
#include "protocol/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROTOCOL_VERSION = 1,
    MAX_DEPTH = 8,
    MAX_BATCH = 32,
    MAX_OPEN_CALLS = 64,
    MAX_CALLS_PER_S = 2000,
    MAX_UNSENT_BYTES = 256 * 1024,
};

struct gj_rpc {
    struct gj_feed *feed;
    struct gj_reader reader; // in the feed while paired
    bool paired;
    enum gj_rpc_ending ending;
    struct gj_allowance allowance;
    STAILQ_HEAD(, unsent) unsent;
    size_t unsent_bytes;
    char *sending;
    int n_open_calls;
    bool destroyed; // and kept until its last call is answered
};

struct unsent {
    char *text;
    STAILQ_ENTRY(unsent) link;
};

// The answers to one message, which go out together when the last has come.
struct exchange {
    struct gj_rpc *session;
    bool is_batch;
    json_t *answers;
    int n_holds;
};

struct open_call {
    struct exchange *exchange;
    json_t *id; // NULL for a notification
};

struct gj_rpc *gj_rpc_create(struct gj_feed *feed, void (*wake)(void *context), void *context)
{
    struct gj_rpc *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (struct gj_rpc){.feed = feed, .reader = {.wake = wake, .context = context}};
    STAILQ_INIT(&session->unsent);
    return session;
}

static void unpair(struct gj_rpc *session)
{
    if (session->paired)
        gj_feed_leave(session->feed, &session->reader);
    session->paired = false;
}

static void end(struct gj_rpc *session, enum gj_rpc_ending ending)
{
    unpair(session);
    session->ending = ending;
    session->reader.wake(session->reader.context);
}

void gj_rpc_revoke(struct gj_rpc *session)
{
    if (session->paired)
        end(session, GJ_RPC_BAD_TOKEN);
}

bool gj_rpc_is_paired(const struct gj_rpc *session)
{
    return session->paired;
}

enum gj_rpc_ending gj_rpc_ending(const struct gj_rpc *session)
{
    return session->ending;
}

static double now_s(const struct gj_rpc *session)
{
    return session->feed->control->observer.now_s();
}

bool gj_rpc_can_receive(const struct gj_rpc *session)
{
    return session->unsent_bytes < MAX_UNSENT_BYTES &&
           !gj_allowance_is_spent(&session->allowance, now_s(session));
}

bool gj_rpc_next(struct gj_rpc *session, struct gj_message *message)
{
    free(session->sending);
    session->sending = NULL;
    struct unsent *first = STAILQ_FIRST(&session->unsent);
    if (!first)
        return session->paired && gj_feed_next(session->feed, &session->reader, message);
    STAILQ_REMOVE_HEAD(&session->unsent, link);
    session->sending = first->text;
    free(first);
    *message = (struct gj_message){session->sending, strlen(session->sending), false};
    session->unsent_bytes -= message->size;
    return true;
}

void gj_rpc_destroy(struct gj_rpc *session)
{
    if (!session)
        return;
    unpair(session);
    struct gj_message dropped;
    while (gj_rpc_next(session, &dropped))
        continue;
    session->destroyed = true;
    if (session->n_open_calls == 0)
        free(session);
}

static void send_json(struct gj_rpc *session, json_t *value)
{
    struct unsent *unsent = malloc(sizeof *unsent);
    char *text = gj_json_text(json_incref(value));
    if (!unsent || !text) {
        free(unsent);
        free(text);
        return;
    }
    unsent->text = text;
    STAILQ_INSERT_TAIL(&session->unsent, unsent, link);
    session->unsent_bytes += strlen(text);
    session->reader.wake(session->reader.context);
}

static void release(struct exchange *exchange)
{
    if (--exchange->n_holds > 0)
        return;
    json_t *first = json_array_get(exchange->answers, 0);
    if (first && !exchange->session->destroyed)
        send_json(exchange->session, exchange->is_batch ? exchange->answers : first);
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
                            json_pack("{si so}", "code", outcome->refusal, "message",
                                      gj_text_to_json(outcome->reason)));
    else
        json_object_set(response, "result", outcome->result);
    json_array_append_new(exchange->answers, response);
}

static void refuse(struct exchange *exchange, json_t *id, enum gj_refusal refusal,
                   const char *reason)
{
    answer(exchange, id, &(struct gj_outcome){refusal, reason, NULL});
}

// The methods that concern the session. Each returns its result, or NULL with the cause.

struct refusal {
    enum gj_refusal code;
    struct gj_error error;
};

static json_t *call_auth(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    const char *token = json_string_value(json_object_get(params, "token"));
    if (!token || !gj_token_matches(&session->feed->control->token, token)) {
        *refusal = (struct refusal){GJ_REFUSED_TOKEN, {"wrong token: run gjbeam pair"}};
        end(session, GJ_RPC_BAD_TOKEN);
        return NULL;
    }
    if (!session->paired && session->feed->n_readers >= GJ_RPC_MAX_CLIENTS) {
        refusal->code = GJ_REFUSED_BUSY;
        gj_fail(&refusal->error, "%d clients are connected already", GJ_RPC_MAX_CLIENTS);
        end(session, GJ_RPC_TOO_MANY_CLIENTS);
        return NULL;
    }
    if (!session->paired)
        gj_feed_join(session->feed, &session->reader);
    session->paired = true;
    return json_pack("{si}", "protocol", PROTOCOL_VERSION);
}

static json_t *call_subscribe(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    const struct gj_control *control = session->feed->control;
    const json_t *topics = json_object_get(params, "topics");
    if (!gj_feed_subscribe(session->feed, &session->reader, topics, &refusal->error))
        return NULL;
    return gj_values_current(&control->values, control->rate);
}

static json_t *call_listen(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    const json_t *source = json_object_get(params, "source");
    return gj_feed_listen(session->feed, &session->reader, source, &refusal->error) ? json_true()
                                                                                    : NULL;
}

static json_t *call_status(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    (void)params;
    gj_fail(&refusal->error, "out of memory");
    return gj_feed_status(session->feed);
}

static json_t *call_ping(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    (void)session;
    (void)params;
    (void)refusal;
    return json_true();
}

static const struct session_method {
    const char *name;
    const char *members;
    json_t *(*call)(struct gj_rpc *session, const json_t *params, struct refusal *refusal);
} session_methods[] = {
    {"auth", NULL, call_auth},
    {"subscribe", " topics ", call_subscribe},
    {"listen", " source ", call_listen},
    {"status", "", call_status},
    {"ping", "", call_ping},
};

enum { N_SESSION_METHODS = sizeof session_methods / sizeof session_methods[0] };

static void call_session(struct exchange *exchange, json_t *id, const struct session_method *method,
                         const json_t *params)
{
    struct refusal refusal = {.code = GJ_REFUSED_PARAMS};
    json_t *result = NULL;
    if (gj_params_check(method->members, params, &refusal.error))
        result = method->call(exchange->session, params, &refusal);
    answer(
        exchange, id,
        &(struct gj_outcome){result ? GJ_NOT_REFUSED : refusal.code, refusal.error.text, result});
    json_decref(result);
}

static void command_answered(void *context, const struct gj_outcome *outcome)
{
    struct open_call *call = context;
    struct gj_rpc *session = call->exchange->session;
    answer(call->exchange, call->id, outcome);
    release(call->exchange);
    json_decref(call->id);
    free(call);
    if (--session->n_open_calls == 0 && session->destroyed)
        free(session);
}

static void call_command(struct exchange *exchange, json_t *id, const struct gj_command *command,
                         json_t *params)
{
    struct gj_rpc *session = exchange->session;
    struct open_call *call = session->n_open_calls < MAX_OPEN_CALLS ? malloc(sizeof *call) : NULL;
    if (!call) {
        refuse(exchange, id, GJ_REFUSED_BUSY, "too many calls are waiting for their answers");
        return;
    }
    *call = (struct open_call){exchange, json_incref(id)};
    exchange->n_holds++;
    const bool follows_own = session->n_open_calls++ > 0;
    gj_control_call(session->feed->control,
                    &(struct gj_call){command, params, follows_own, command_answered, call});
}

static void refuse_method(struct exchange *exchange, json_t *id, const char *name)
{
    struct gj_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < N_SESSION_METHODS; i++)
        gj_suggestion_offer(&suggestion, session_methods[i].name);
    for (size_t i = 0; i < GJ_PUBLIC_COMMANDS; i++)
        gj_suggestion_offer(&suggestion, gj_commands[i].name);
    struct gj_error error;
    gj_fail(&error, "unknown method '%.64s'%s", name, suggestion.hint);
    refuse(exchange, id, GJ_REFUSED_METHOD, error.text);
}

static void dispatch(struct exchange *exchange, json_t *id, const char *name, json_t *params)
{
    if (!exchange->session->paired && strcmp(name, "auth") != 0) {
        refuse(exchange, id, GJ_REFUSED_TOKEN, "call auth with the token first");
        return;
    }
    for (size_t i = 0; i < N_SESSION_METHODS; i++) {
        if (strcmp(session_methods[i].name, name) == 0) {
            call_session(exchange, id, &session_methods[i], params);
            return;
        }
    }
    for (size_t i = 0; i < GJ_PUBLIC_COMMANDS; i++) {
        if (strcmp(gj_commands[i].name, name) == 0) {
            call_command(exchange, id, &gj_commands[i], params);
            return;
        }
    }
    refuse_method(exchange, id, name);
}

static void take_request(struct exchange *exchange, const json_t *request)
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
        return;
    }
    // Client libraries write "no parameters" in all of these ways.
    const bool none =
        !params || json_is_null(params) || (json_is_array(params) && json_array_size(params) == 0);
    params = none ? json_object() : json_incref(params);
    dispatch(exchange, id, name, params);
    json_decref(params);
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
        gj_fail(&error, "not JSON: %s", cause.text);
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
    for (size_t i = 0; i < n_calls && !exchange->session->ending; i++)
        take_request(exchange, json_array_get(message, i));
    return n_calls;
}

void gj_rpc_receive(struct gj_rpc *session, const char *text, size_t size)
{
    struct exchange *exchange = session->ending ? NULL : malloc(sizeof *exchange);
    if (!exchange)
        return;
    *exchange = (struct exchange){.session = session, .answers = json_array(), .n_holds = 1};
    json_t *message = parse(exchange, text, size);
    const size_t n_calls = message ? take_message(exchange, message) : 1;
    json_decref(message);
    gj_allowance_spend(&session->allowance, (double)n_calls, MAX_CALLS_PER_S, now_s(session));
    release(exchange);
}
