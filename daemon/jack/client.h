// The JACK client and its callbacks. One struct client outlives any number of servers. The
// callbacks only note what happened and signal `event_fd`: JACK forbids them to ask the server for
// anything.
#pragma once

#include "daemon/audio/pipeline.h"
#include "daemon/jack/microphone.h"
#include "daemon/wiring/wiring.h"

#include <jack/jack.h>

struct client {
    // For the thread that opens and closes.
    jack_client_t *jack;
    jack_port_t *ports[N_OWN_PORTS]; // the first count_own_ports(n_inputs) exist
    struct gj_ring new_ports;        // of jack_port_id_t, from JACK's notification thread
    atomic_bool new_ports_overflowed;
    struct gj_arena arena;
    float *copies; // of each port's buffer
    bool under_pipewire;
    struct registry *registry; // while open under PipeWire
    struct microphone microphone;

    // For the audio thread.
    _Atomic(struct pipeline *) pipeline; // NULL gives silence
    atomic_int n_inputs;
    atomic_bool speaker_fed[2];
    atomic_bool one_microphone;
    atomic_int delay_frames;
    atomic_bool latency_changed;

    // From the callbacks.
    int event_fd;
    atomic_bool lost, maybe_lost, graph_changed;
    atomic_int rate, period;
    atomic_uint xruns;
    atomic_uint steps;      // of the audio thread into and out of the callback: odd while inside
    atomic_int audio_tid;   // 0 until it has run
    atomic_int audio_clock; // of that thread's CPU time
    _Atomic uint64_t missed_us;

    // The audio thread's own: where the next cycle should start.
    jack_nframes_t next_frame;
    jack_time_t next_us;
};

// Release it after a failure too.
bool client_init(struct client *client, struct gj_error *error);
void client_release(struct client *client);

// These two may block for ever. Opening fails quickly if there is no server. PipeWire runs a
// passive client, and the devices that it is connected to, only while something else needs them.
bool client_open(struct client *client, const char *name, bool passive, struct gj_error *error);
void client_close(struct client *client);

// Adds or removes ports, as far as the server allows. On the thread that opens and closes.
void client_set_inputs(struct client *client, int n_inputs);

// Returns once the audio thread has left the cycle that it is in. Any other thread.
void client_wait_for_cycle(const struct client *client);

// Turns `maybe_lost` into `lost`, or clears it. On the thread that opens and closes.
bool client_is_alive(struct client *client);

// The JACK port that one of PipeWire's objects stands for, or NULL. Likewise.
jack_port_t *client_port_of(const struct client *client, const struct object *port);

// Tells JACK of the latencies, if `latency_changed`. On the thread that opens and closes.
void client_update_latency(struct client *client);

// That the audio thread has used; 0 if there is none.
double client_cpu_s(const struct client *client);

// Whether the audio thread really has a realtime policy, which jack_is_realtime does not tell.
bool client_is_realtime(const struct client *client);
