// What the daemon does for its clients. Everything here runs on the control thread, and nothing may
// block. The shapes of the JSON values are those of docs/protocol.md.
#pragma once

#include "protocol/control/values.h"
#include "protocol/stored/token.h"

// A call that waits for its answer. The provider answers it once, before it returns or at any later
// time, whether or not the client is still there. Other arguments last only until the provider
// returns. Replies that are still open when the server is destroyed go with it.
struct gj_reply;

// Takes over `result`; NULL stands for `true`.
void gj_reply_result(struct gj_reply *reply, json_t *result);

// Nothing has changed, and `reason` tells the user why.
void gj_reply_refuse(struct gj_reply *reply, const char *reason);

// The same, for a wrong name or value.
void gj_reply_invalid(struct gj_reply *reply, const char *reason);

struct gj_provider {
    void *context;

    // The sample rate in Hz: JACK's, the last one known, or 48000.
    double (*rate)(void *context);

    // Runs and saves these values, which are in range, or refuses them (too heavy, no such
    // weights). Clients see them only once the answer has come, and later changes wait for it, so
    // one that needs no new canceller should be answered at once. It may be called thousands of
    // times a second.
    void (*commit)(void *context, const struct gj_values *values, struct gj_reply *reply);

    // These return a new reference. While a client subscribes they are read every second and after
    // every answer but commit's, and sent if they differ: the provider announces nothing.
    json_t *(*status)(void *context);        // less `clients`, which the server adds
    json_t *(*weights)(void *context);       // the names of the trained sets, as an array
    json_t *(*saved_presets)(void *context); // as in presets.h; not modified
    json_t *(*recordings)(void *context);    // the result of `recordings.list`

    // Replaces the saved presets: from now on saved_presets returns these. To keep them, take a
    // reference.
    void (*save_presets)(void *context, json_t *saved, struct gj_reply *reply);

    // The name of the preset last loaded or saved, or "". It is saved with the values.
    const char *(*loaded_preset)(void *context);
    void (*set_loaded_preset)(void *context, const char *name);

    // Stores the token, which comes into force with the answer.
    void (*save_token)(void *context, const struct gj_token *token, struct gj_reply *reply);

    void (*reset)(void *context, struct gj_reply *reply);

    // Answers {"steer_deg", "spacing_cm"}, which the caller then commits.
    void (*aim)(void *context, struct gj_reply *reply);

    // `wiring` holds members of the call `wire`, of the right types. Its port names are printable
    // and under 320 bytes.
    void (*rewire)(void *context, const json_t *wiring, struct gj_reply *reply);

    // Whether the daemon starts when its user logs in.
    void (*set_autostart)(void *context, bool on, struct gj_reply *reply);

    // `name` is as the client gave it.
    void (*set_scene)(void *context, const char *name, struct gj_reply *reply);

    // Both answer with the recording's entry in the list. `seconds` is 0 for as long as allowed.
    void (*start_recording)(void *context, double seconds, struct gj_reply *reply);
    void (*stop_recording)(void *context, struct gj_reply *reply);

    // `name` is one of those in `recordings`. Opening answers with a JSON integer: a descriptor
    // open for reading, which the caller closes.
    void (*delete_recording)(void *context, const char *name, struct gj_reply *reply);
    void (*open_recording)(void *context, const char *name, struct gj_reply *reply);
};
