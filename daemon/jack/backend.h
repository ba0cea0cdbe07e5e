// All that the rest of the daemon knows of the sound server, be it jackd or PipeWire: it stays
// connected and wired, and runs the pipeline. Every call into the server's library runs on a worker
// of its own, since any of them can hang. Control thread only, unless noted.
#pragma once

#include "daemon/audio/pipeline.h"
#include "daemon/wiring/choice.h"
#include "daemon/wiring/layout.h"
#include "daemon/worker.h"

// The server as last seen.
struct backend_view {
    bool connected;
    struct gj_error absence; // why not
    int rate, period;        // 0 until a server has been seen
    char client_name[PORT_NAME_SIZE];

    // NULL until the ports of this server have been looked at.
    struct survey *survey;
    json_t *peers[N_OWN_PORTS]; // the names of what each of ours is connected to; NULL if it does
                                // not exist
    struct choice choice;       // without inputs while those that were picked are in use
    struct layout layout;       // as last seen
    bool one_microphone;        // nothing feeds in_2, and nothing is meant to
    bool feed_is_own;           // a port that is picked for the feed plays only the daemon's output

    bool has_microphone;     // the virtual one is there
    bool microphone_refused; // it has failed to come for a while
    bool microphone_in_use;  // a program records from it
    bool resting;            // the voice goes nowhere else, and nobody wants it
};

// The audio thread as it is now.
struct backend_pulse {
    bool has_run;
    bool realtime; // it really has such a policy
    bool stalled;  // the server is there, but has not called for audio lately
    bool stuck;    // it has not come out of our own callback
    unsigned xruns;
    double missed_s; // of audio for which it was not called; only grows
    double cpu_s;    // that it has used
};

struct backend_setup {
    struct loop *loop;
    const char *name;
    bool choose_inputs;
    const struct choice *chosen_before; // the automatic choice of the last run
    const struct wiring *wiring;        // must last; call backend_rewire when it changes
    loop_callback *on_change;           // of the view
    // Nothing but a fresh program can mend the library, which `trouble` describes.
    void (*on_spent)(void *context, const char *trouble);
    void *context;
};

struct backend;

// Once, before any thread starts.
void backend_prepare_library(void);

// Whether the library is PipeWire's, without which there is no virtual microphone. Any thread.
bool backend_is_pipewire(void);

// The library is jackd's, and yet PipeWire runs. Before the loop does.
bool backend_overlooks_pipewire(void);

// Whether a client may have that name. Any thread.
bool backend_check_name(const char *name, struct gj_error *error);

// Starts to look for a server. NULL, with the cause, on failure.
struct backend *backend_create(const struct backend_setup *setup, struct gj_error *error);

// Before the loop runs: waits briefly for the first attempt, so that the real rate is known.
void backend_await_first_attempt(struct backend *backend);

// Leaves the server. False if that hangs: then the process must end without destroying anything.
// Both accept NULL.
bool backend_close(struct backend *backend);
void backend_destroy(struct backend *backend);

const struct backend_view *backend_view(const struct backend *backend);
struct backend_pulse backend_pulse(const struct backend *backend);

// What the audio thread runs from now on; NULL gives silence.
void backend_run(struct backend *backend, struct pipeline *pipeline);

// Returns once the audio thread has left the pipeline before that. Any other thread.
void backend_wait_for_cycle(const struct backend *backend);

// Follows the wiring.
void backend_rewire(struct backend *backend, const struct picks *picks);

// For when the user switches the virtual microphone off. Nothing else takes it away.
void backend_withdraw_microphone(struct backend *backend);

// The latency to report to the server.
void backend_set_delay(struct backend *backend, int delay_frames);

// While the daemon itself wants the audio, it does not rest.
void backend_keep_awake(struct backend *backend, bool awake);
