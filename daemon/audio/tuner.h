// Brings the parameter values to the audio thread. A worker builds a filter when the values need
// one, and a whole pipeline when JACK's rate changes. Control thread only.
#pragma once

#include "daemon/audio/builder.h"
#include "daemon/jack/backend.h"
#include "daemon/state/store.h"
#include "lab/scene/demo.h"

// Until a server has been seen.
enum { GUESSED_RATE = 48000, GUESSED_PERIOD = 256 };

struct tuner_setup {
    struct loop *loop;
    struct store *store; // holds the values in force, and the calibration
    struct backend *backend;
    bool demo;
    enum gj_demo_scene scene;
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
int tuner_rate(const struct backend *backend);

// Call when the backend's view has changed.
void tuner_follow_jack(struct tuner *tuner);

// See struct gj_provider.
void tuner_commit(struct tuner *tuner, const struct gj_values *values, struct gj_reply *reply);

// In the demo only.
void tuner_set_scene(struct tuner *tuner, enum gj_demo_scene scene, struct gj_reply *reply);
enum gj_demo_scene tuner_scene(const struct tuner *tuner);

// Makes the filter and the calibration start afresh.
void tuner_reset(struct tuner *tuner);

// For other inputs. Until a voice is heard within the beam again, none is removed.
void tuner_forget_talker(struct tuner *tuner);

// The engine's, or the store's while the engine has yet to learn of a change to that.
const struct gj_calibration *tuner_calibration(const struct tuner *tuner);

// NULL while nothing can run at JACK's rate.
struct pipeline *tuner_pipeline(const struct tuner *tuner);

// The engine's newest report, valid until the next call. NULL until it has heard audio.
const struct gj_report *tuner_report(const struct tuner *tuner);

// Call about once a second. If the processor cannot keep up with the full enhancer, the light one
// stands in until `enhancer` is changed. The saved value stays.
void tuner_watch_load(struct tuner *tuner);
bool tuner_is_lightened(const struct tuner *tuner);

// Why the chosen filter is not the one that runs, or "". The default filter stands in for it.
const char *tuner_trouble(const struct tuner *tuner);
