// Brings the parameter values to the audio thread. A worker builds a filter when the values need
// one, and a whole pipeline when JACK's rate changes. Control thread only.
#pragma once

#include "daemon/audio/builder.h"
#include "daemon/jack/connection.h"
#include "daemon/state/store.h"

// Until a server has been seen.
enum { GUESSED_RATE = 48000, GUESSED_PERIOD = 256 };

struct tuner_setup {
    struct loop *loop;
    struct store *store; // holds the values in force, and the calibration
    struct connection *connection;
    bool demo;
    // Called when tuner_pipeline has changed; the old one lasts until this returns.
    loop_callback *on_pipeline;
    // A trained set has changed other values than those committed. Takes over the change.
    void (*on_reshape)(void *context, json_t *change);
    void *context;
};

struct tuner;

// Builds the first pipeline before it returns. NULL, with the cause, on failure.
struct tuner *tuner_create(const struct tuner_setup *setup, struct gj_error *error);

// Finishes the work in hand, and answers the calls that wait. False if that hangs. Then, once JACK
// is closed, destroy it. Both accept NULL.
bool tuner_stop(struct tuner *tuner);
void tuner_destroy(struct tuner *tuner);

// JACK's rate, the last one known, or a guess.
int tuner_rate(const struct connection *connection);

// Call when the connection's view has changed.
void tuner_follow_jack(struct tuner *tuner);

// See struct gj_host.
void tuner_commit(struct tuner *tuner, const struct gj_values *values, struct gj_reply *reply);

// NULL while nothing can run at JACK's rate.
struct pipeline *tuner_pipeline(const struct tuner *tuner);

// The engine's newest report, valid until the next call. NULL until it has heard audio.
const struct gj_report *tuner_report(const struct tuner *tuner);

// Why the chosen filter is not the one that runs, or "". The default filter stands in for it.
const char *tuner_trouble(const struct tuner *tuner);
