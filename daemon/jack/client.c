#include "daemon/jack/client.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const char *const port_names[N_OWN_PORTS] = {"in_1", "in_2", "out", "noise"};

// Asked for as each of JACK's threads starts, to keep the system call out of the callback.
static _Thread_local pid_t own_tid;

static void on_thread_start(void *context)
{
    (void)context;
    own_tid = gettid();
}

GJ_REALTIME static int on_process(jack_nframes_t n_frames, void *context)
{
    struct client *client = context;
    // Counted before the pipeline is read, so that whoever replaces it knows to wait.
    client->steps++;
    atomic_store_explicit(&client->audio_tid, own_tid, memory_order_relaxed);
    struct pipeline *pipeline = client->pipeline;
    float *buffers[N_OWN_PORTS];
    for (int port = 0; port < N_OWN_PORTS; port++)
        buffers[port] = jack_port_get_buffer(client->ports[port], n_frames);

    // PipeWire may have no buffer for a port while the graph changes.
    if (pipeline && buffers[PORT_IN_1] && buffers[PORT_IN_2] && buffers[PORT_OUT] &&
        buffers[PORT_NOISE]) {
        pipeline_process(pipeline, (const float *[]){buffers[PORT_IN_1], buffers[PORT_IN_2]},
                         buffers[PORT_OUT], buffers[PORT_NOISE], n_frames);
    } else {
        for (int port = PORT_OUT; port < N_OWN_PORTS; port++)
            if (buffers[port])
                memset(buffers[port], 0, n_frames * sizeof(float));
    }
    client->steps++;
    return 0;
}

static void on_shutdown(void *context)
{
    struct client *client = context;
    client->lost = true;
    eventfd_write(client->event_fd, 1);
}

static int on_rate(jack_nframes_t rate, void *context)
{
    struct client *client = context;
    client->rate = (int)rate;
    eventfd_write(client->event_fd, 1);
    return 0;
}

// This one may come on the audio thread, so it signals nothing; the control thread looks often.
static int on_period(jack_nframes_t period, void *context)
{
    struct client *client = context;
    client->period = (int)period;
    return 0;
}

static int on_xrun(void *context)
{
    struct client *client = context;
    client->xruns++;
    return 0;
}

static void note_graph_change(struct client *client)
{
    client->graph_changed = true;
    eventfd_write(client->event_fd, 1);
}

static void on_port(jack_port_id_t port, int registered, void *context)
{
    struct client *client = context;
    if (registered && !gj_ring_write(&client->new_ports, &port, 1))
        client->new_ports_overflowed = true;
    note_graph_change(client);
}

static void on_connection(jack_port_id_t a, jack_port_id_t b, int connected, void *context)
{
    (void)a, (void)b, (void)connected;
    note_graph_change(context);
}

// Capture latency flows from the inputs to the outputs, and playback latency the other way.
static void pass_on_latency(struct client *client, jack_latency_callback_mode_t mode)
{
    jack_port_t **from = client->ports + (mode == JackCaptureLatency ? PORT_IN_1 : PORT_OUT);
    jack_port_t **to = client->ports + (mode == JackCaptureLatency ? PORT_OUT : PORT_IN_1);
    jack_latency_range_t a, b;
    jack_port_get_latency_range(from[0], mode, &a);
    jack_port_get_latency_range(from[1], mode, &b);
    // A port that leads nowhere reads 0, and must not pull the minimum down.
    const jack_nframes_t least = b.max == 0 || (a.max > 0 && a.min < b.min) ? a.min : b.min;
    const jack_nframes_t delay = client->delay_frames;
    jack_latency_range_t range = {least + delay, (a.max > b.max ? a.max : b.max) + delay};
    jack_port_set_latency_range(to[0], mode, &range);
    jack_port_set_latency_range(to[1], mode, &range);
}

// jackd wants the latencies set within this callback. PipeWire 0.3.65 may run its next callback
// within that call, and deadlock; it takes them from any thread instead.
static void on_latency(jack_latency_callback_mode_t mode, void *context)
{
    struct client *client = context;
    if (client->under_pipewire) {
        client->latency_changed = true;
        note_graph_change(client);
    } else {
        pass_on_latency(client, mode);
    }
}

void client_update_latency(struct client *client)
{
    if (!atomic_exchange(&client->latency_changed, false))
        return;
    if (client->under_pipewire) {
        pass_on_latency(client, JackCaptureLatency);
        pass_on_latency(client, JackPlaybackLatency);
    } else {
        jack_recompute_total_latencies(client->jack);
    }
}

// libjack prints five lines for each attempt to reach an absent server.
static void ignore_message(const char *message)
{
    (void)message;
}

// By default PipeWire's JACK layer shuts out the process callback while any other runs. That drops
// a period when ports come or go. Our callbacks need no such lock.
void client_prepare_library(void)
{
    const char *given = getenv("PIPEWIRE_PROPS");
    given = given ? given + strspn(given, " \t\n") : "";
    const bool braced = given[0] == '{';
    char *properties;
    if (!strstr(given, "jack.locked-process") &&
        asprintf(&properties, "{ jack.locked-process = false %s %s", given + braced,
                 braced ? "" : "}") >= 0) {
        setenv("PIPEWIRE_PROPS", properties, true);
        free(properties);
    }
    jack_set_error_function(ignore_message);
    jack_set_info_function(ignore_message);
}

bool client_init(struct client *client, struct gj_error *error)
{
    *client = (struct client){.event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                              .under_pipewire = dlsym(RTLD_DEFAULT, "pw_init")};
    gj_ring_init(&client->new_ports, &client->arena, 1024, sizeof(jack_port_id_t));
    return (client->event_fd >= 0 && !client->arena.failed) ||
           gj_fail(error, "cannot prepare the JACK client: %s", strerror(errno));
}

void client_release(struct client *client)
{
    gj_arena_free(client->arena);
    if (client->event_fd > 0)
        close(client->event_fd);
}

static bool register_and_activate(struct client *client)
{
    jack_client_t *jack = client->jack;
    // Not jack_on_info_shutdown, which PipeWire does not always call.
    jack_on_shutdown(jack, on_shutdown, client);
    for (int port = 0; port < N_OWN_PORTS; port++) {
        client->ports[port] =
            jack_port_register(jack, port_names[port], JACK_DEFAULT_AUDIO_TYPE,
                               port < PORT_OUT ? JackPortIsInput : JackPortIsOutput, 0);
        if (!client->ports[port])
            return false;
    }
    jack_set_thread_init_callback(jack, on_thread_start, client);
    jack_set_process_callback(jack, on_process, client);
    jack_set_sample_rate_callback(jack, on_rate, client);
    jack_set_buffer_size_callback(jack, on_period, client);
    jack_set_xrun_callback(jack, on_xrun, client);
    jack_set_port_registration_callback(jack, on_port, client);
    jack_set_port_connect_callback(jack, on_connection, client);
    jack_set_latency_callback(jack, on_latency, client);
    if (jack_activate(jack) != 0)
        return false;
    // Only now, since PipeWire calls back neither at the start nor for a change before it.
    client->rate = (int)jack_get_sample_rate(jack);
    client->period = (int)jack_get_buffer_size(jack);
    return true;
}

bool client_open(struct client *client, const char *name, struct gj_error *error)
{
    jack_status_t status = 0;
    client->lost = false;
    client->latency_changed = true;
    client->jack = jack_client_open(name, JackNoStartServer, &status);
    if (!client->jack && status & JackServerFailed)
        return gj_fail(error, "No JACK server is running.");
    if (!client->jack)
        return gj_fail(error, "The JACK server does not let the daemon in (status 0x%x).", status);
    if (register_and_activate(client))
        return true;
    client_close(client);
    return gj_fail(error, "The JACK server refused the daemon's ports.");
}

void client_close(struct client *client)
{
    jack_client_close(client->jack);
    client->jack = NULL;
    client->audio_tid = 0;
    // libjack may have cancelled the audio thread within the callback.
    client->steps += client->steps % 2;
}

void client_wait_for_callback(const struct client *client)
{
    const unsigned seen = client->steps;
    while (seen % 2 && client->steps == seen)
        usleep(500);
}

bool client_is_realtime(const struct client *client)
{
    const pid_t tid = client->audio_tid;
    const int policy = tid ? sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK : SCHED_OTHER;
    return policy == SCHED_FIFO || policy == SCHED_RR;
}
