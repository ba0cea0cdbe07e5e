// Keeps the daemon connected to a JACK server, and wired. Every call into JACK runs on a worker of
// its own, since any of them can hang. Control thread only.
#pragma once

#include "daemon/jack/patchbay.h"
#include "daemon/worker.h"

// The server as last seen.
struct jack_view {
    bool connected;
    struct gj_error absence; // why not
    int rate, period;        // 0 until a server has been seen
    char client_name[PORT_NAME_SIZE];

    // Arrays of names; NULL until the ports of this server have been looked at.
    json_t *ports[N_WIRING_SIDES]; // that could feed the inputs, or take the output
    json_t *peers[N_OWN_PORTS];    // what each of ours is connected to
    struct port_list chosen_inputs;
};

struct connection_setup {
    struct loop *loop;
    const char *name;
    bool choose_inputs;
    const struct wiring *wiring; // must last; call connection_rewire when it changes
    loop_callback *on_change;    // of the view
    // Nothing but a fresh program can mend libjack, which `trouble` describes.
    void (*on_spent)(void *context, const char *trouble);
    void *context;
};

struct connection;

// Starts to look for a server. NULL, with the cause, on failure.
struct connection *connection_create(const struct connection_setup *setup, struct gj_error *error);

// Before the loop runs: waits briefly for the first attempt, so that the real rate is known.
void connection_await_first_attempt(struct connection *connection);

// Leaves the server. False if that hangs: then the process must end without destroying anything.
// Both accept NULL.
bool connection_close(struct connection *connection);
void connection_destroy(struct connection *connection);

const struct jack_view *connection_view(const struct connection *connection);
struct client *connection_client(struct connection *connection);

// Connects that side as the wiring says, and to nothing else.
void connection_rewire(struct connection *connection, enum wiring_side side);

// The latency to report to JACK.
void connection_set_delay(struct connection *connection, int delay_frames);

// The server is there, but has not called for audio lately.
bool connection_is_stalled(const struct connection *connection);

// The audio thread has not come out of our own callback.
bool connection_is_stuck(const struct connection *connection);
