// The JACK client and its callbacks. One struct client outlives any number of servers. The
// callbacks only note what happened and signal `event_fd`: JACK forbids them to ask the server for
// anything.
#pragma once

#include "daemon/audio/pipeline.h"

#include <jack/jack.h>

enum own_port { PORT_IN_1, PORT_IN_2, PORT_OUT, PORT_NOISE, N_OWN_PORTS };

struct client {
    // For the thread that opens and closes.
    jack_client_t *jack;
    jack_port_t *ports[N_OWN_PORTS];
    struct gj_ring new_ports; // of jack_port_id_t, from JACK's notification thread
    atomic_bool new_ports_overflowed;
    struct gj_arena arena;
    bool under_pipewire;

    // From the control thread.
    _Atomic(struct pipeline *) pipeline; // NULL gives silence
    atomic_int delay_frames;
    atomic_bool latency_changed;

    // From the callbacks.
    int event_fd;
    atomic_bool lost, graph_changed;
    atomic_int rate, period;
    atomic_uint xruns;
    atomic_uint steps;    // of the audio thread into and out of the callback: odd while inside
    atomic_int audio_tid; // 0 until it has run
};

// Once, before any thread starts.
void client_prepare_library(void);

// Release it after a failure too.
bool client_init(struct client *client, struct gj_error *error);
void client_release(struct client *client);

// These two may block for ever. Opening fails quickly if there is no server.
bool client_open(struct client *client, const char *name, struct gj_error *error);
void client_close(struct client *client);

// Tells JACK of the latencies, if `latency_changed`. On the thread that opens and closes.
void client_update_latency(struct client *client);

// After `pipeline` has been replaced: returns once the audio thread has left the old one.
void client_wait_for_callback(const struct client *client);

// Whether the audio thread really has a realtime policy, which jack_is_realtime does not tell.
bool client_is_realtime(const struct client *client);
