// What every protocol shares: the values, the token, and the order in which commands run.
//
// A command that changes values holds "the turn" until the provider has answered. Others that need
// the turn queue behind it, so each sees the outcome of the one before. Control thread only.
#pragma once

#include "dsp/base/geometry.h"
#include "protocol/control/presets.h"
#include "protocol/control/provider.h"
#include "protocol/control/ramps.h"
#include "protocol/rpc/tickets.h"

#include <sys/queue.h>

// The codes are those of JSON-RPC.
enum gj_refusal {
    GJ_NOT_REFUSED = 0,
    GJ_REFUSED_SYNTAX = -32700,
    GJ_REFUSED_REQUEST = -32600,
    GJ_REFUSED_METHOD = -32601,
    GJ_REFUSED_PARAMS = -32602,
    GJ_REFUSED_TOKEN = -32001,
    GJ_REFUSED_BY_PROVIDER = -32002,
    GJ_REFUSED_BUSY = -32003,
};

// Borrowed for the length of a callback.
struct gj_outcome {
    enum gj_refusal refusal;
    const char *reason; // if refused
    json_t *result;     // or, if refused, more about why; then it may be NULL
};

enum gj_turn {
    GJ_TURN_NONE,
    GJ_TURN_READS, // waits only if its caller has calls open
    GJ_TURN_WRITES,
};

enum gj_place {
    GJ_PLACE_ANY,   // the caller has no other call open
    GJ_PLACE_LAST,  // it has
    GJ_PLACE_FIRST, // the daemon's own call, which completes the change under way
};

struct gj_control;

struct gj_command {
    const char *name;
    const char *members; // the names that its params may hold, between spaces; NULL for any
    enum gj_turn turn;
    // Answers the reply, or has the provider do so. `params` is an object.
    void (*run)(struct gj_control *control, const json_t *params, struct gj_reply *reply);
    // Optional: whether a waiting call may be skipped because the next one undoes it.
    bool (*is_undone)(const struct gj_control *control, const json_t *params, const json_t *next);
};

struct gj_call {
    const struct gj_command *command;
    json_t *params;
    enum gj_place place;
    // Called exactly once: at once, later, or when the control closes.
    void (*answer)(void *context, const struct gj_outcome *outcome);
    void *context;
};

struct gj_reply {
    struct gj_control *control;
    struct gj_call call;
    // If set, it gets the provider's result, and must answer the reply itself.
    void (*then)(struct gj_reply *reply, json_t *result);
    TAILQ_ENTRY(gj_reply) link;
};

struct gj_control_observer {
    void *context;
    void (*values_changed)(void *context, gj_parameter_set changed);
    void (*provider_changed)(void *context); // the status or a list may differ
    void (*token_changed)(void *context);
    void (*ramp_started)(void *context); // call gj_control_advance_ramps often from now on
    double (*now_s)(void);
};

// What comes into force if the provider commits the values.
struct gj_proposal {
    struct gj_values values;
    gj_parameter_set overruled_ramps;
    char preset[GJ_PRESET_NAME_SIZE]; // that is being loaded, or empty
};

struct gj_control {
    struct gj_provider provider;
    struct gj_control_observer observer;
    struct gj_values values;
    double rate;
    struct gj_geometry array; // with no microphones for a pair, or for one
    struct gj_token token;
    struct gj_tickets tickets;
    struct gj_ramp ramps[GJ_MAX_PARAMETERS];
    struct {
        double talker_deg, talker_known_until_s;
        double until_s; // 0 while there is none
    } lock;

    struct gj_reply *turn;
    struct gj_proposal proposal; // by the holder of the turn
    struct gj_token proposed_token;
    TAILQ_HEAD(gj_replies, gj_reply) waiting, running;
    bool advancing;
};

void gj_control_init(struct gj_control *control, const struct gj_provider *provider,
                     const struct gj_control_observer *observer, const struct gj_values *values,
                     const struct gj_token *token);

// Refuses the calls that are still open.
void gj_control_close(struct gj_control *control);

void gj_control_call(struct gj_control *control, const struct gj_call *call);

// Reads the provider's sample rate again; lambda follows it.
void gj_control_read_rate(struct gj_control *control);

// Takes a step of each ramp, as an ordinary change, and times the lock. False once none is running.
bool gj_control_advance_ramps(struct gj_control *control);

// NULL for a pair, or for one microphone. The angles' ranges follow it.
void gj_control_set_array(struct gj_control *control, const struct gj_geometry *array);

void gj_control_set_token(struct gj_control *control, const struct gj_token *token);

// Whether `params` is an object that holds no other names than `members`.
bool gj_params_check(const char *members, const json_t *params, struct gj_error *error);

// The rest is for commands.

// Empty if the member is no string.
const char *gj_params_text(const json_t *params, const char *name);

// The reply to hand to the provider for a call that changes its status or its lists.
struct gj_reply *gj_reply_announced(struct gj_reply *reply);

// Makes the control's proposal of a change. False, with the reply refused, if it is not valid.
bool gj_reply_propose(struct gj_reply *reply, const json_t *change);

// The same for a preset's change.
bool gj_reply_propose_stored(struct gj_reply *reply, const json_t *change);

// Has the provider commit it, and then answers, with the values if `answer_values` is set.
void gj_reply_commit_proposal(struct gj_reply *reply, bool answer_values);

// As gj_reply_invalid, with `data` for a program to act on. Takes over `data`.
void gj_reply_invalid_with(struct gj_reply *reply, const char *reason, json_t *data);

// Goes on as a call of another command. Takes over `params`.
void gj_reply_become(struct gj_reply *reply, const struct gj_command *command, json_t *params);
