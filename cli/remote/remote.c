#include "cli/remote/remote.h"

#include "cli/print.h"
#include "protocol/control/control.h"
#include "protocol/control/text.h"

#include <errno.h>
#include <string.h>

bool remote_failed(struct remote *remote, enum status status)
{
    remote->status = status;
    return false;
}

bool remote_start(struct remote *remote, struct call *call, const struct option_spec *options)
{
    *remote = (struct remote){.call = call};
    struct option_spec all[MAX_OPTIONS] = {0}, *next = all;
    while (options && options->name)
        *next++ = *options++;
    *next++ = (struct option_spec){"json", NULL, "print JSON", .flag = &remote->json};
    *next = (struct option_spec){"name", "NAME", "which daemon, if several are running",
                                 .text = &remote->name};
    if (!parse_options(call, all))
        return remote_failed(remote, STATUS_USAGE);
    return true;
}

enum status remote_finish(struct remote *remote)
{
    link_close(remote->link);
    return remote->status;
}

static bool locate(struct remote *remote)
{
    return gj_locate(remote->call->state_dir, remote->name, &remote->daemon,
                     &remote->call->error) ||
           remote_failed(remote, errno == EACCES ? STATUS_DENIED : STATUS_UNREACHABLE);
}

static bool read_token(struct remote *remote)
{
    return gj_token_read(remote->daemon.state_dir, &remote->token, &remote->call->error) ||
           remote_failed(remote, errno == ENOENT ? STATUS_UNREACHABLE : STATUS_DENIED);
}

bool remote_find(struct remote *remote)
{
    return locate(remote) && read_token(remote);
}

json_t *remote_pairing_link(const struct remote *remote, const char *host, int port)
{
    return json_sprintf("%s://%s:%d/#token=%s", remote->daemon.endpoint.tls ? "https" : "http",
                        host, port, remote->token.text);
}

json_t *remote_receive(struct remote *remote)
{
    json_t *message = link_receive(remote->link, &remote->call->error);
    if (!message)
        remote_failed(remote, link_was_denied(remote->link) ? STATUS_DENIED : STATUS_UNREACHABLE);
    return message;
}

static void note_refusal(struct remote *remote, json_t *refusal)
{
    int code = 0;
    const char *reason = "the daemon's answer makes no sense";
    json_unpack(refusal, "{si ss}", "code", &code, "message", &reason);
    gj_fail(&remote->call->error, "%s", reason);
    remote_failed(remote, code == GJ_REFUSED_PARAMS  ? STATUS_USAGE
                          : code == GJ_REFUSED_TOKEN ? STATUS_DENIED
                                                     : STATUS_FAILED);
}

// Only one call is ever open, so any answer is its answer.
static json_t *exchange(struct remote *remote, const char *method, json_t *params)
{
    link_send(remote->link, json_pack("{ss si ss so*}", "jsonrpc", "2.0", "id", 1, "method", method,
                                      "params", params));
    json_t *answer;
    while ((answer = remote_receive(remote)) && json_object_get(answer, "method"))
        json_decref(answer);
    json_t *result = json_incref(json_object_get(answer, "result"));
    if (answer && !result)
        note_refusal(remote, json_object_get(answer, "error"));
    json_decref(answer);
    return result;
}

static bool connect_to_daemon(struct remote *remote)
{
    if (!locate(remote))
        return false;
    // Whoever holds the port of a stopped daemon must not be handed its token.
    if (!remote->daemon.running) {
        gj_fail(&remote->call->error, "the daemon of %s is not running", remote->daemon.state_dir);
        return remote_failed(remote, STATUS_UNREACHABLE);
    }
    if (!read_token(remote))
        return false;
    remote->link = link_open(&remote->daemon.endpoint, &remote->call->error);
    return remote->link || remote_failed(remote, STATUS_UNREACHABLE);
}

bool remote_present_token(struct remote *remote, const char *method)
{
    if (connect_to_daemon(remote))
        json_decref(exchange(remote, method, json_pack("{ss}", "token", remote->token.text)));
    return remote->status == STATUS_OK;
}

json_t *remote_call(struct remote *remote, const char *method, json_t *params)
{
    if (remote->status == STATUS_OK && (remote->link || remote_present_token(remote, "auth")))
        return exchange(remote, method, params);
    json_decref(params);
    return NULL;
}

void remote_print(const struct remote *remote, json_t *result, void (*print_text)(json_t *result))
{
    if (result && remote->json)
        print_json(json_incref(result));
    else if (result && print_text)
        print_text(result);
    json_decref(result);
}

json_t *remote_text(struct remote *remote, int index)
{
    if (index >= remote->call->n_operands)
        return NULL;
    json_t *text = json_string(remote->call->operands[index]);
    if (!text) {
        gj_fail(&remote->call->error, "a name must be UTF-8 text");
        remote_failed(remote, STATUS_USAGE);
    }
    return text;
}

json_t *remote_named(struct remote *remote)
{
    return json_pack("{so*}", "name", remote_text(remote, 0));
}

static const struct action *take_action(struct call *call, const struct action *actions)
{
    if (call->n_operands == 0)
        return actions;
    struct gj_suggestion suggestion = {.typed = *call->operands++};
    call->n_operands--;
    for (const struct action *action = actions; action->name; action++) {
        if (strcmp(action->name, suggestion.typed) == 0)
            return action;
        gj_suggestion_offer(&suggestion, action->name);
    }
    gj_fail(&call->error, "unknown action '%s'%s", suggestion.typed,
            suggestion.hint[0] ? suggestion.hint : "; see --help");
    return NULL;
}

static bool operands_fit(struct call *call, const struct action *action)
{
    return (call->n_operands >= action->least_operands &&
            call->n_operands <= action->most_operands) ||
           gj_fail(&call->error, "%s takes %s", action->name, action->operands);
}

void remote_run_action(struct remote *remote, const struct action *actions)
{
    const struct action *action = take_action(remote->call, actions);
    if (action && operands_fit(remote->call, action))
        action->run(remote);
    else
        remote_failed(remote, STATUS_USAGE);
}
