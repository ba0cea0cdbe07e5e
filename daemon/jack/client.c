#include "daemon/jack/client.h"

#include "daemon/jack/backend.h"
#include "daemon/jack/library.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

// A pause this long loses audio, even if the whole server paused and so counts none as missed.
static const int64_t long_pause_us = 1000000;

enum { MOST_COPIED_FRAMES = 8192 }; // PipeWire's longest quantum

// Asked for as each of JACK's threads starts, to keep the system call out of the callback.
static _Thread_local pid_t own_tid;
static _Thread_local clockid_t own_clock;

static void on_thread_start(void *context)
{
    (void)context;
    own_tid = gettid();
    pthread_getcpuclockid(pthread_self(), &own_clock);
}

GJ_REALTIME static void note_missed_audio(struct client *client, jack_nframes_t n_frames)
{
    GJ_TRUST_REALTIME(const jack_nframes_t frame = jack_last_frame_time(client->jack);)
    GJ_TRUST_REALTIME(const jack_time_t now_us = jack_get_time();)
    const int rate = client->rate;
    const int64_t late_us = (int64_t)(now_us - client->next_us);
    // The frame count tells whether, and the clock how much: the count leaps with a new driver.
    if (client->next_us && late_us > (frame == client->next_frame ? long_pause_us : 0))
        client->missed_us += late_us;
    client->next_frame = frame + n_frames;
    client->next_us = rate ? now_us + UINT64_C(1000000) * n_frames / rate : 0;
}

GJ_REALTIME static float *buffer_of(const struct client *client, enum own_port port,
                                    jack_nframes_t n_frames)
{
    GJ_TRUST_REALTIME(return jack_port_get_buffer(client->ports[port], n_frames);)
}

// PipeWire 0.3.65 unmaps a port's buffer when its link goes, even during our callback. So the
// engine works on copies, and a buffer is touched only in the moment after it was asked for.
GJ_REALTIME static bool works_on_copies(const struct client *client, jack_nframes_t n_frames)
{
    return client->under_pipewire && n_frames <= MOST_COPIED_FRAMES;
}

GJ_REALTIME static float *borrow(struct client *client, enum own_port port, jack_nframes_t n_frames)
{
    if (!works_on_copies(client, n_frames))
        return buffer_of(client, port, n_frames);
    float *copy = client->copies + port * MOST_COPIED_FRAMES;
    if (own_port_gives(port))
        return copy;
    const float *buffer = buffer_of(client, port, n_frames);
    return buffer ? memcpy(copy, buffer, n_frames * sizeof *copy) : NULL;
}

GJ_REALTIME static void deliver(const struct client *client, enum own_port port,
                                const float *samples, jack_nframes_t n_frames)
{
    float *buffer = works_on_copies(client, n_frames) ? buffer_of(client, port, n_frames) : NULL;
    if (buffer && samples)
        memcpy(buffer, samples, n_frames * sizeof *samples);
}

GJ_REALTIME static int on_process(jack_nframes_t n_frames, void *context)
{
    struct client *client = context;
    // Counted before the pipeline is read, so that whoever replaces it knows to wait.
    client->steps++;
    // A program's own thread-local variables are there from the thread's start.
    GJ_TRUST_REALTIME(client->audio_clock = own_clock;)
    GJ_TRUST_REALTIME(atomic_store_explicit(&client->audio_tid, own_tid, memory_order_relaxed);)
    note_missed_audio(client, n_frames);
    struct pipeline *pipeline = client->pipeline;
    struct gj_buffers buffers = {.out = borrow(client, PORT_OUT, n_frames),
                                 .noise = borrow(client, PORT_NOISE, n_frames)};
    for (int i = 0, n_inputs = client->n_inputs; i < n_inputs; i++)
        buffers.in[i] = borrow(client, input_port(i), n_frames);
    for (int i = 0; i < 2; i++)
        if (client->speaker_fed[i])
            buffers.speakers[i] = borrow(client, PORT_SPEAKER_1 + i, n_frames);

    // PipeWire may have no buffer for a port while the graph changes.
    if (pipeline && buffers.in[0] && buffers.in[1] && buffers.out && buffers.noise) {
        if (client->one_microphone)
            buffers.in[1] = NULL;
        pipeline_process(pipeline, &buffers, n_frames);
    } else {
        if (buffers.out)
            memset(buffers.out, 0, n_frames * sizeof(float));
        if (buffers.noise)
            memset(buffers.noise, 0, n_frames * sizeof(float));
    }
    deliver(client, PORT_OUT, buffers.out, n_frames);
    deliver(client, PORT_NOISE, buffers.noise, n_frames);
    client->steps++;
    return 0;
}

// PipeWire 0.3.65 also calls this whenever some program's port comes and goes quickly.
static void on_shutdown(void *context)
{
    struct client *client = context;
    *(client->under_pipewire ? &client->maybe_lost : &client->lost) = true;
    client->graph_changed = true;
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

static void note_graph_change(void *context)
{
    struct client *client = context;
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
    const int n_ports = count_own_ports(client->n_inputs);
    const bool capture = mode == JackCaptureLatency;
    jack_latency_range_t range = {0};
    for (int port = 0; port < n_ports; port++) {
        jack_latency_range_t own = {0};
        if (wiring_side_of(port) == (capture ? WIRING_INPUTS : WIRING_OUTPUTS))
            jack_port_get_latency_range(client->ports[port], mode, &own);
        // A port that leads nowhere reads 0, and must not pull the minimum down.
        if (own.max > 0)
            range = (jack_latency_range_t){range.max > 0 ? MIN(range.min, own.min) : own.min,
                                           MAX(range.max, own.max)};
    }
    const jack_nframes_t delay = client->delay_frames;
    range = (jack_latency_range_t){range.min + delay, range.max + delay};
    for (int port = 0; port < n_ports; port++)
        if (wiring_side_of(port) == (capture ? WIRING_OUTPUTS : WIRING_INPUTS))
            jack_port_set_latency_range(client->ports[port], mode, &range);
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

bool client_init(struct client *client, struct gj_error *error)
{
    *client = (struct client){.event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                              .under_pipewire = backend_is_pipewire()};
    gj_ring_init(&client->new_ports, &client->arena, 1024, sizeof(jack_port_id_t));
    client->copies = GJ_TAKE(&client->arena, float, N_OWN_PORTS *MOST_COPIED_FRAMES);
    return (client->event_fd >= 0 && !client->arena.failed) ||
           gj_fail(error, "cannot prepare the JACK client: %s", strerror(errno));
}

void client_release(struct client *client)
{
    gj_arena_free(client->arena);
    if (client->event_fd > 0)
        close(client->event_fd);
}

static bool register_port(struct client *client, enum own_port port)
{
    client->ports[port] =
        jack_port_register(client->jack, own_port_names[port], JACK_DEFAULT_AUDIO_TYPE,
                           own_port_gives(port) ? JackPortIsOutput : JackPortIsInput, 0);
    return client->ports[port];
}

void client_wait_for_cycle(const struct client *client)
{
    const unsigned seen = client->steps;
    while (seen % 2 && client->steps == seen)
        usleep(500);
}

void client_set_inputs(struct client *client, int n_inputs)
{
    while (client->n_inputs < n_inputs && register_port(client, input_port(client->n_inputs))) {
        client->n_inputs++;
        client->latency_changed = true;
    }
    while (client->n_inputs > n_inputs) {
        jack_port_t *last = client->ports[input_port(--client->n_inputs)];
        client_wait_for_cycle(client);
        jack_port_unregister(client->jack, last);
    }
}

static bool register_and_activate(struct client *client)
{
    jack_client_t *jack = client->jack;
    // Not jack_on_info_shutdown, which PipeWire does not always call.
    jack_on_shutdown(jack, on_shutdown, client);
    client->n_inputs = 2;
    for (int port = 0; port < count_own_ports(2); port++)
        if (!register_port(client, port))
            return false;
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

bool client_open(struct client *client, const char *name, bool passive, struct gj_error *error)
{
    jack_status_t status = 0;
    client->lost = client->maybe_lost = false;
    client->latency_changed = true;
    if (client->under_pipewire)
        library_set_passive(passive);
    client->jack = jack_client_open(name, JackNoStartServer, &status);
    if (!client->jack && status & JackServerFailed)
        return gj_fail(error, "No JACK server is running.");
    if (!client->jack)
        return gj_fail(error, "The JACK server does not let the daemon in (status 0x%x).", status);
    if (!register_and_activate(client))
        gj_fail(error, "The JACK server refused the daemon's ports.");
    else if (!client->under_pipewire ||
             (client->registry = registry_open(note_graph_change, client, error)))
        return true;
    client_close(client);
    return false;
}

void client_close(struct client *client)
{
    jack_client_close(client->jack);
    client->jack = NULL;
    registry_close(client->registry);
    client->registry = NULL;
    client->microphone = (struct microphone){0};
    client->speaker_fed[0] = client->speaker_fed[1] = false;
    client->audio_tid = 0;
    // libjack may have cancelled the audio thread within the callback.
    client->steps += client->steps % 2;
}

jack_port_t *client_port_of(const struct client *client, const struct object *port)
{
    uint32_t serial;
    return port->type == OBJECT_PORT &&
                   spa_atou32(object_text(port, PW_KEY_OBJECT_SERIAL), &serial, 10)
               ? jack_port_by_id(client->jack, serial)
               : NULL;
}

bool client_is_alive(struct client *client)
{
    if (!atomic_exchange(&client->maybe_lost, false))
        return !client->lost;
    bool listed = false;
    const struct object *port;
    registry_lock(client->registry);
    registry_catch_up(client->registry);
    spa_list_for_each(port, &client->registry->objects, link) listed |=
        client_port_of(client, port) == client->ports[PORT_OUT];
    client->lost = !listed || client->registry->broken;
    registry_unlock(client->registry);
    eventfd_write(client->event_fd, 1);
    return !client->lost;
}

double client_cpu_s(const struct client *client)
{
    struct timespec used = {0};
    if (client->audio_tid)
        clock_gettime(client->audio_clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

bool client_is_realtime(const struct client *client)
{
    const pid_t tid = client->audio_tid;
    const int policy = tid ? sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK : SCHED_OTHER;
    return policy == SCHED_FIFO || policy == SCHED_RR;
}
