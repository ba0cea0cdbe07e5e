#include "protocol/rpc/rpc.h"

#include "protocol/control/allowance.h"
#include "protocol/control/commands.h"
#include "protocol/control/text.h"
#include "protocol/rpc/jsonrpc.h"

#include <stdlib.h>
#include <string.h>

#define WRONG_TOKEN "wrong token: run gjbeam pair"

enum {
    PROTOCOL_VERSION = 1,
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

struct open_call {
    struct gj_rpc *session;
    struct gj_request *request;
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

static void respond(void *context, json_t *response)
{
    struct gj_rpc *session = context;
    if (session->destroyed)
        return;
    struct unsent *unsent = malloc(sizeof *unsent);
    char *text = gj_json_text(json_incref(response));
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

// The methods that concern the session. Each returns its result, or NULL with the cause.

struct refusal {
    enum gj_refusal code;
    struct gj_error error;
};

static bool shows_token(const struct gj_rpc *session, const json_t *params)
{
    return gj_token_matches(&session->feed->control->token, gj_params_text(params, "token"));
}

static json_t *call_auth(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    if (!shows_token(session, params)) {
        *refusal = (struct refusal){GJ_REFUSED_TOKEN, {WRONG_TOKEN}};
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

static json_t *call_hold(struct gj_rpc *session, const json_t *params, struct refusal *refusal)
{
    const json_t *bypass = json_object_get(params, "bypass");
    if (!json_is_boolean(bypass)) {
        gj_fail(&refusal->error, "bypass must be true or false");
        return NULL;
    }
    gj_feed_hold(session->feed, &session->reader, json_is_true(bypass));
    return json_true();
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
    {"auth", NULL, call_auth},           {"subscribe", " topics ", call_subscribe},
    {"listen", " source ", call_listen}, {"hold", " bypass ", call_hold},
    {"status", "", call_status},         {"ping", "", call_ping},
};

enum { N_SESSION_METHODS = sizeof session_methods / sizeof session_methods[0] };

static void call_session(struct gj_rpc *session, struct gj_request *request,
                         const struct session_method *method, const json_t *params)
{
    struct refusal refusal = {.code = GJ_REFUSED_PARAMS};
    json_t *result = NULL;
    if (gj_params_check(method->members, params, &refusal.error))
        result = method->call(session, params, &refusal);
    if (result)
        gj_request_answer(request, &(struct gj_outcome){.result = result});
    else
        gj_request_refuse(request, refusal.code, refusal.error.text);
    json_decref(result);
}

static void command_answered(void *context, const struct gj_outcome *outcome)
{
    struct open_call *call = context;
    gj_request_answer(call->request, outcome);
    if (--call->session->n_open_calls == 0 && call->session->destroyed)
        free(call->session);
    free(call);
}

static void call_command(struct gj_rpc *session, struct gj_request *request,
                         const struct gj_command *command, json_t *params)
{
    struct open_call *call = session->n_open_calls < MAX_OPEN_CALLS ? malloc(sizeof *call) : NULL;
    if (!call) {
        gj_request_refuse(request, GJ_REFUSED_BUSY, "too many calls are waiting for their answers");
        return;
    }
    *call = (struct open_call){session, request};
    const enum gj_place place = session->n_open_calls++ > 0 ? GJ_PLACE_LAST : GJ_PLACE_ANY;
    gj_control_call(session->feed->control,
                    &(struct gj_call){command, params, place, command_answered, call});
}

// It needs no place among the paired clients, or those that are to be shut out could take them all.
static void revoke_by_token(struct gj_rpc *session, struct gj_request *request, json_t *params)
{
    if (shows_token(session, params)) {
        call_command(session, request, &gj_command_revoke, params);
        return;
    }
    gj_request_refuse(request, GJ_REFUSED_TOKEN, WRONG_TOKEN);
    end(session, GJ_RPC_BAD_TOKEN);
}

static void refuse_method(struct gj_request *request, const char *name)
{
    struct gj_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < N_SESSION_METHODS; i++)
        gj_suggestion_offer(&suggestion, session_methods[i].name);
    for (size_t i = 0; gj_public_commands[i]; i++)
        gj_suggestion_offer(&suggestion, gj_public_commands[i]->name);
    struct gj_error error;
    gj_fail(&error, "unknown method '%.64s'%s", name, suggestion.hint);
    gj_request_refuse(request, GJ_REFUSED_METHOD, error.text);
}

static const struct session_method *find_session_method(const char *name)
{
    for (size_t i = 0; i < N_SESSION_METHODS; i++)
        if (strcmp(session_methods[i].name, name) == 0)
            return &session_methods[i];
    return NULL;
}

static const struct gj_command *find_command(const char *name)
{
    size_t i = 0;
    while (gj_public_commands[i] && strcmp(gj_public_commands[i]->name, name) != 0)
        i++;
    return gj_public_commands[i];
}

static bool dispatch(void *context, struct gj_request *request, const char *name, json_t *params)
{
    struct gj_rpc *session = context;
    const struct session_method *method = find_session_method(name);
    const struct gj_command *command = find_command(name);
    if (command == &gj_command_revoke && json_object_get(params, "token"))
        revoke_by_token(session, request, params);
    else if (!session->paired && strcmp(name, "auth") != 0)
        gj_request_refuse(request, GJ_REFUSED_TOKEN, "call auth with the token first");
    else if (method)
        call_session(session, request, method, params);
    else if (command)
        call_command(session, request, command, params);
    else
        refuse_method(request, name);
    return session->ending == GJ_RPC_OPEN;
}

void gj_rpc_receive(struct gj_rpc *session, const char *text, size_t size)
{
    if (session->ending != GJ_RPC_OPEN)
        return;
    const struct gj_jsonrpc_handler handler = {session, dispatch, respond};
    const size_t n_calls = gj_jsonrpc_receive(&handler, text, size);
    gj_allowance_spend(&session->allowance, (double)n_calls, MAX_CALLS_PER_S, now_s(session));
}
