#include "protocol/control/control.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gj_control_init(struct gj_control *control, const struct gj_provider *provider,
                     const struct gj_control_observer *observer, const struct gj_values *values,
                     const struct gj_token *token)
{
    *control = (struct gj_control){
        .provider = *provider,
        .observer = *observer,
        .values = *values,
        .rate = provider->rate(provider->context),
        .token = *token,
    };
    TAILQ_INIT(&control->waiting);
    TAILQ_INIT(&control->running);
}

static void adopt(struct gj_control *control, const struct gj_values *values, double rate)
{
    const gj_parameter_set changed =
        gj_values_differences(&control->values, control->rate, values, rate);
    control->values = *values;
    control->rate = rate;
    if (changed)
        control->observer.values_changed(control->observer.context, changed);
}

void gj_control_read_rate(struct gj_control *control)
{
    const double rate = control->provider.rate(control->provider.context);
    if (rate != control->rate)
        adopt(control, &control->values, rate);
}

static bool is_round(const struct gj_control *control)
{
    return control->array.count > 0 && gj_geometry_extent(&control->array).round;
}

void gj_control_set_array(struct gj_control *control, const struct gj_geometry *array)
{
    control->array = array ? *array : (struct gj_geometry){0};
    struct gj_values values = control->values;
    values.round = is_round(control);
    adopt(control, &values, control->rate);
    control->observer.provider_changed(control->observer.context);
}

void gj_control_set_token(struct gj_control *control, const struct gj_token *token)
{
    if (gj_token_matches(&control->token, token->text))
        return;
    control->token = *token;
    control->tickets = (struct gj_tickets){0};
    control->observer.token_changed(control->observer.context);
}

// The reply is on no list.
static void deliver(struct gj_reply *reply, const struct gj_outcome *outcome)
{
    reply->call.answer(reply->call.context, outcome);
    json_decref(reply->call.params);
    free(reply);
}

void gj_control_close(struct gj_control *control)
{
    const struct gj_outcome outcome = {GJ_REFUSED_BY_PROVIDER, "the daemon is stopping", NULL};
    TAILQ_CONCAT(&control->running, &control->waiting, link);
    struct gj_reply *next = TAILQ_FIRST(&control->running);
    TAILQ_INIT(&control->running);
    control->turn = NULL;
    while (next) {
        struct gj_reply *reply = next;
        next = TAILQ_NEXT(reply, link);
        deliver(reply, &outcome);
    }
}

static void run(struct gj_reply *reply)
{
    struct gj_control *control = reply->control;
    TAILQ_INSERT_TAIL(&control->running, reply, link);
    if (reply->call.command->turn == GJ_TURN_WRITES)
        control->turn = reply;
    gj_control_read_rate(control);
    reply->call.command->run(control, reply->call.params, reply);
}

static bool is_undone(const struct gj_reply *reply, const struct gj_reply *next)
{
    const struct gj_command *command = reply->call.command;
    return next && command->is_undone && next->call.command == command &&
           command->is_undone(reply->control, reply->call.params, next->call.params);
}

// Commands mostly answer before they return, which comes back here: the flag keeps that a loop.
static void advance(struct gj_control *control)
{
    if (control->advancing)
        return;
    control->advancing = true;
    struct gj_reply *reply;
    while (!control->turn && (reply = TAILQ_FIRST(&control->waiting))) {
        TAILQ_REMOVE(&control->waiting, reply, link);
        if (is_undone(reply, TAILQ_FIRST(&control->waiting)))
            deliver(reply, &(struct gj_outcome){.result = json_true()});
        else
            run(reply);
    }
    control->advancing = false;
}

static void submit(struct gj_reply *reply)
{
    struct gj_control *control = reply->control;
    const enum gj_turn turn = reply->call.command->turn;
    if (turn == GJ_TURN_NONE || (turn == GJ_TURN_READS && reply->call.place == GJ_PLACE_ANY)) {
        run(reply);
        return;
    }
    if (reply->call.place == GJ_PLACE_FIRST)
        TAILQ_INSERT_HEAD(&control->waiting, reply, link);
    else
        TAILQ_INSERT_TAIL(&control->waiting, reply, link);
    advance(control);
}

static bool is_member(const char *members, const char *name)
{
    char spaced[48];
    return snprintf(spaced, sizeof spaced, " %s ", name) < (int)sizeof spaced &&
           !strchr(name, ' ') && strstr(members, spaced);
}

bool gj_params_check(const char *members, const json_t *params, struct gj_error *error)
{
    if (!json_is_object(params))
        return gj_fail(error, "params must be an object of names and values");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)params, name, value)
        if (members && !is_member(members, name))
            return gj_fail(error, "this call has no parameter '%.64s'%s%.*s", name,
                           *members ? ", only:" : "", *members ? (int)strlen(members) - 1 : 0,
                           members);
    return true;
}

void gj_control_call(struct gj_control *control, const struct gj_call *call)
{
    struct gj_error error;
    if (!gj_params_check(call->command->members, call->params, &error)) {
        call->answer(call->context, &(struct gj_outcome){GJ_REFUSED_PARAMS, error.text, NULL});
        return;
    }
    struct gj_reply *reply = malloc(sizeof *reply);
    if (!reply) {
        call->answer(call->context, &(struct gj_outcome){GJ_REFUSED_BUSY, "out of memory", NULL});
        return;
    }
    *reply = (struct gj_reply){.control = control, .call = *call};
    json_incref(call->params);
    submit(reply);
}

static void leave(struct gj_reply *reply)
{
    TAILQ_REMOVE(&reply->control->running, reply, link);
    if (reply->control->turn == reply)
        reply->control->turn = NULL;
}

static void finish(struct gj_reply *reply, const struct gj_outcome *outcome)
{
    struct gj_control *control = reply->control;
    leave(reply);
    deliver(reply, outcome);
    advance(control);
}

void gj_reply_result(struct gj_reply *reply, json_t *result)
{
    void (*then)(struct gj_reply *, json_t *) = reply->then;
    reply->then = NULL;
    if (then)
        then(reply, result);
    else
        finish(reply, &(struct gj_outcome){.result = result ? result : json_true()});
    json_decref(result);
}

void gj_reply_refuse(struct gj_reply *reply, const char *reason)
{
    finish(reply, &(struct gj_outcome){GJ_REFUSED_BY_PROVIDER, reason, NULL});
}

void gj_reply_invalid(struct gj_reply *reply, const char *reason)
{
    gj_reply_invalid_with(reply, reason, NULL);
}

void gj_reply_invalid_with(struct gj_reply *reply, const char *reason, json_t *data)
{
    finish(reply, &(struct gj_outcome){GJ_REFUSED_PARAMS, reason, data});
    json_decref(data);
}

void gj_reply_become(struct gj_reply *reply, const struct gj_command *command, json_t *params)
{
    leave(reply);
    json_decref(reply->call.params);
    reply->call.command = command;
    reply->call.params = params;
    submit(reply);
}

const char *gj_params_text(const json_t *params, const char *name)
{
    const char *text = json_string_value(json_object_get(params, name));
    return text ? text : "";
}

static void announce(struct gj_reply *reply, json_t *result)
{
    const struct gj_control_observer *observer = &reply->control->observer;
    observer->provider_changed(observer->context);
    gj_reply_result(reply, json_incref(result));
}

struct gj_reply *gj_reply_announced(struct gj_reply *reply)
{
    reply->then = announce;
    return reply;
}

static void adopt_proposal(struct gj_control *control)
{
    struct gj_proposal *proposal = &control->proposal;
    proposal->values.round = is_round(control); // the array may have changed meanwhile
    for (size_t i = 0; i < gj_parameter_count; i++)
        control->ramps[i].running &= !(proposal->overruled_ramps >> i & 1);
    adopt(control, &proposal->values, control->rate);
    if (proposal->preset[0]) {
        control->provider.set_loaded_preset(control->provider.context, proposal->preset);
        control->observer.provider_changed(control->observer.context);
    }
}

static void committed(struct gj_reply *reply, json_t *result)
{
    (void)result;
    adopt_proposal(reply->control);
    gj_reply_result(reply, NULL);
}

static void committed_with_values(struct gj_reply *reply, json_t *result)
{
    (void)result;
    struct gj_control *control = reply->control;
    adopt_proposal(control);
    gj_reply_result(reply, gj_values_current(&control->values, control->rate));
}

// The file tool takes a path for `weights`; a client of the daemon must not give one.
static bool check_weights(const struct gj_values *before, const struct gj_values *after,
                          struct gj_error *error)
{
    for (size_t i = 0; i < gj_filter_count; i++) {
        const char *name = after->tunings[i].weights;
        if ((name[0] == '.' || strchr(name, '/')) && strcmp(name, before->tunings[i].weights) != 0)
            return gj_fail(error, "weights must be the name of a trained set, not a path");
    }
    return true;
}

static bool propose(struct gj_reply *reply, const json_t *change, bool stored)
{
    struct gj_control *control = reply->control;
    struct gj_proposal *proposal = &control->proposal;
    struct gj_error error;
    *proposal = (struct gj_proposal){.values = control->values};
    if (!(stored ? gj_values_apply_stored : gj_values_apply)(&proposal->values, change,
                                                             control->rate, &error) ||
        !check_weights(&control->values, &proposal->values, &error)) {
        gj_reply_invalid(reply, error.text);
        return false;
    }
    // A value that someone gives takes the place of a fade, a hold and a lock.
    proposal->overruled_ramps = gj_ramps_overruled(control->ramps, change, &proposal->values);
    if (proposal->overruled_ramps & gj_parameter_bit(gj_parameter_find("bypass", &error)))
        proposal->values.bypass_is_held = false;
    if (proposal->overruled_ramps & gj_parameters_flagged(GJ_PARAMETER_GOES_ROUND))
        proposal->values.free_beam.waiting = false;
    return true;
}

bool gj_reply_propose(struct gj_reply *reply, const json_t *change)
{
    return propose(reply, change, false);
}

bool gj_reply_propose_stored(struct gj_reply *reply, const json_t *change)
{
    return propose(reply, change, true);
}

void gj_reply_commit_proposal(struct gj_reply *reply, bool answer_values)
{
    struct gj_control *control = reply->control;
    reply->then = answer_values ? committed_with_values : committed;
    control->provider.commit(control->provider.context, &control->proposal.values, reply);
}
