// One run of a command that talks to a daemon. Whatever fails here leaves its cause in the call
// and its exit code in `status`, so that a command ends with `return remote_finish(&remote)`.
#pragma once

#include "cli/options.h"
#include "cli/remote/link.h"
#include "protocol/stored/token.h"

struct remote {
    struct call *call;
    enum status status;
    const char *name; // --name
    bool json;        // --json

    struct gj_located daemon;
    struct gj_token token;
    struct link *link;
};

// One verb of a command such as `gjbeam preset`. Its operands follow it in the call.
struct action {
    const char *name;
    const char *operands; // as shown when their number is wrong
    int least_operands, most_operands;
    void (*run)(struct remote *remote);
};

// Parses the command's own options, which may be NULL, and those that all these commands share.
bool remote_start(struct remote *remote, struct call *call, const struct option_spec *options);

enum status remote_finish(struct remote *remote);

// Records a failure whose cause is already in the call. Returns false.
bool remote_failed(struct remote *remote, enum status status);

// Fills in `daemon` and `token`, whether or not the daemon runs.
bool remote_find(struct remote *remote);

// The link that opens the page and pairs a browser, as a JSON string. After remote_find.
json_t *remote_pairing_link(const struct remote *remote, const char *host, int port);

// Connects, and makes one of the calls that take the token: `auth` or `revoke`.
bool remote_present_token(struct remote *remote, const char *method);

// Connects if need be, and takes over `params`, which may be NULL. Returns the result, to be
// released, or NULL.
json_t *remote_call(struct remote *remote, const char *method, json_t *params);

// The next message, to be released, or NULL.
json_t *remote_receive(struct remote *remote);

// Prints a result, as JSON or else by `print_text`, and releases it. Either may be NULL.
void remote_print(const struct remote *remote, json_t *result, void (*print_text)(json_t *result));

// Runs the action that the first operand names, or with no operand the first. `actions` ends
// with {0}.
void remote_run_action(struct remote *remote, const struct action *actions);

// The operand at that index as a JSON string; NULL if there is none. One that is not UTF-8 fails
// the run, and so any call that follows.
json_t *remote_text(struct remote *remote, int index);

// {"name": ...} from the first operand.
json_t *remote_named(struct remote *remote);
