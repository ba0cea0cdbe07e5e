#include "daemon/jack/backend.h"

#include "daemon/jack/errand.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

// Times are counted in ticks, so that a pause of the whole process is not taken for a fault.
static const double tick_s = 0.25;
enum {
    HANG_TICKS = 6,       // for closing after the server's death, which takes tens of milliseconds
    SLOW_HANG_TICKS = 20, // for closing while it may only be slow
    OPENING_HANG_TICKS = 120, // for opening
    LOOK_TICKS = 8,           // between looks at ports that seem unchanged
    STALL_TICKS = 8,          // without audio, until we say so
    REJOIN_TICKS = 40,        // and until we leave the server and join it again
    WOKEN_TICKS = 2,          // with audio while resting, until the feed is taken for the cause
};

// The JACK layer of PipeWire 0.3.65 keeps about 170 kB of each client for good.
enum { MOST_PIPEWIRE_CLIENTS = 80 };

static const char no_answer[] = "The JACK server does not answer.";

static const double first_attempt_s = 1;
static const double closing_s = 2;

struct backend {
    struct backend_setup setup;
    struct client client;
    struct worker *worker;
    struct loop_watch *timer, *events;
    struct backend_view view;
    struct errand errand;

    bool busy;         // the errand is with the worker
    bool open;         // the client needs closing
    bool closing;      // for good
    bool withdrawing;  // the microphone is to be taken away
    bool stale;        // the ports need another look
    int ticks_to_look; // until they get one anyway
    struct picks picks;
    bool cooling; // a failure makes notices of its own, so the next try waits for the tick
    bool awake;
    int ticks_woken, ticks_without_microphone;
    unsigned steps_seen, steps_when_opened;
    int ticks_without_audio, ticks_waiting;
    int n_closed;
};

static void advance(struct backend *backend);

static void send_errand(struct backend *backend, void (*run)(struct job *),
                        void (*finish)(struct job *))
{
    backend->errand.job = (struct job){.run = run, .finish = finish};
    backend->busy = true;
    worker_submit(backend->worker, &backend->errand.job);
}

static struct backend *errand_is_back(struct job *job)
{
    struct backend *backend = ((struct errand *)job)->backend;
    backend->busy = false;
    return backend;
}

static void announce(struct backend *backend)
{
    if (!backend->closing)
        backend->setup.on_change(backend->setup.context);
}

static void forget_ports(struct backend_view *view)
{
    survey_destroy(view->survey);
    view->survey = NULL;
    for (int port = 0; port < N_OWN_PORTS; port++)
        json_decref(view->peers[port]);
    memset(view->peers, 0, sizeof view->peers);
    view->choice.inputs.count = 0;
    view->one_microphone = view->feed_is_own = false;
    view->has_microphone = view->microphone_in_use = view->resting = false;
}

static bool wants_microphone(const struct backend *backend)
{
    return backend->client.under_pipewire && backend->setup.wiring->microphone;
}

static bool wants_listener(const struct backend *backend)
{
    const struct backend_view *view = &backend->view;
    return wants_microphone(backend) &&
           (backend->awake || json_array_size(view->peers[PORT_OUT]) > 0 ||
            json_array_size(view->peers[PORT_NOISE]) > 0);
}

static void give_up_server(struct backend *backend, const char *reason)
{
    backend->view.connected = false;
    gj_fail(&backend->view.absence, "%s", reason);
    forget_ports(&backend->view);
    announce(backend);
}

static void client_opened(struct job *job)
{
    struct backend *backend = errand_is_back(job);
    const struct backend_view *seen = &backend->errand.seen;
    struct backend_view *view = &backend->view;
    if (!backend->errand.succeeded) {
        backend->open = false;
        if (view->connected)
            give_up_server(backend, seen->absence.text);
        view->absence = seen->absence;
        advance(backend);
        return;
    }
    backend->open = backend->stale = view->connected = true;
    backend->steps_when_opened = backend->client.steps;
    backend->ticks_without_audio = backend->ticks_waiting = 0;
    memcpy(view->client_name, seen->client_name, sizeof view->client_name);
    view->rate = backend->client.rate;
    view->period = backend->client.period;
    announce(backend);
    advance(backend);
}

static void send_opening(struct backend *backend)
{
    backend->errand.microphone = wants_microphone(backend);
    backend->view.resting = false;
    send_errand(backend, errand_open, client_opened);
}

static void client_closed(struct job *job)
{
    struct backend *backend = errand_is_back(job);
    backend->open = false;
    if (backend->client.under_pipewire && ++backend->n_closed == MOST_PIPEWIRE_CLIENTS &&
        !backend->closing)
        backend->setup.on_spent(backend->setup.context,
                                "holds on to the memory of many old connections");
}

static void ports_updated(struct job *job)
{
    struct backend *backend = errand_is_back(job);
    struct errand *errand = &backend->errand;
    struct backend_view *view = &backend->view;
    forget_ports(view);
    view->survey = errand->seen.survey;
    memcpy(view->peers, errand->seen.peers, sizeof view->peers);
    view->choice = errand->bay.choice;
    if (view->survey)
        view->layout = errand->bay.layout;
    view->one_microphone = errand->seen.one_microphone;
    view->feed_is_own = errand->bay.feed_is_own;
    view->has_microphone = errand->microphone && errand->bay.has_microphone;
    view->microphone_in_use = errand->seen.microphone_in_use;
    view->resting = view->has_microphone && !view->microphone_in_use && !errand->listening;
    if (!view->connected)
        forget_ports(view);
    if (!view->resting)
        backend->ticks_woken = 0;
    backend->cooling = !errand->succeeded;
    if (backend->cooling)
        backend->ticks_to_look = 1;
    announce(backend);
    advance(backend);
}

static bool should_pause_feed(const struct backend *backend)
{
    return backend->ticks_woken >= WOKEN_TICKS;
}

static void send_port_update(struct backend *backend)
{
    struct errand *errand = &backend->errand;
    errand->request = (struct patch_request){.wiring = *backend->setup.wiring,
                                             .choose_inputs = backend->setup.choose_inputs,
                                             .feed_paused = should_pause_feed(backend),
                                             .picks = backend->picks};
    errand->listening = wants_listener(backend);
    backend->picks = (struct picks){0};
    backend->stale = false;
    send_errand(backend, errand_update, ports_updated);
}

static void microphone_withdrawn(struct job *job)
{
    advance(errand_is_back(job));
}

static void advance(struct backend *backend)
{
    const struct errand *errand = &backend->errand;
    backend->withdrawing &= !backend->setup.wiring->microphone;
    if (!backend->busy && backend->withdrawing) {
        backend->withdrawing = false;
        send_errand(backend, errand_withdraw, microphone_withdrawn);
    }
    if (backend->busy || !backend->open)
        return;
    if (!backend->view.connected || backend->closing)
        send_errand(backend, errand_close, client_closed);
    else if (errand->microphone != wants_microphone(backend))
        send_opening(backend);
    else if ((backend->stale && !backend->cooling) ||
             errand->listening != wants_listener(backend) ||
             errand->request.feed_paused != should_pause_feed(backend))
        send_port_update(backend);
}

static void read_notices(struct backend *backend)
{
    struct client *client = &backend->client;
    struct backend_view *view = &backend->view;
    if (!view->connected)
        return;
    if (atomic_exchange(&client->graph_changed, false)) {
        backend->stale = true;
        backend->ticks_to_look = 1;
    }
    if (client->lost) {
        give_up_server(backend, "No JACK server is running.");
    } else if (view->rate != client->rate || view->period != client->period) {
        view->rate = client->rate;
        view->period = client->period;
        announce(backend);
    }
}

static void on_event(void *context)
{
    struct backend *backend = context;
    eventfd_read(backend->client.event_fd, &(eventfd_t){0});
    read_notices(backend);
    advance(backend);
}

static void watch_audio(struct backend *backend)
{
    const unsigned steps = backend->client.steps;
    const bool flows = steps != backend->steps_seen, resting = backend->view.resting;
    backend->steps_seen = steps;
    backend->ticks_without_audio = flows || resting ? 0 : backend->ticks_without_audio + 1;
    // Music on the loudspeakers would run the daemon through their feed, and so the microphones.
    if (!should_pause_feed(backend))
        backend->ticks_woken = flows && resting ? backend->ticks_woken + 1 : 0;
    // jackd can drop a client without telling it. A server that never ran is no reason to leave.
    if (backend->ticks_without_audio == REJOIN_TICKS && steps != backend->steps_when_opened)
        give_up_server(backend, "The JACK server has stopped calling for audio.");
}

static void wait_for_server(struct backend *backend)
{
    const struct backend_setup *setup = &backend->setup;
    const int ticks = ++backend->ticks_waiting;
    if (backend->open) {
        if (ticks >= (backend->client.lost ? HANG_TICKS : SLOW_HANG_TICKS))
            setup->on_spent(setup->context, "hangs while closing");
    } else if (!backend->busy) {
        backend->ticks_waiting = 0;
        send_opening(backend);
    } else if (ticks == STALL_TICKS) {
        gj_fail(&backend->view.absence, "%s", no_answer);
    } else if (ticks == OPENING_HANG_TICKS) {
        setup->on_spent(setup->context, "hangs while opening");
    }
}

static void watch_microphone(struct backend *backend)
{
    struct backend_view *view = &backend->view;
    const bool lacking = view->connected && wants_microphone(backend) && !view->has_microphone;
    backend->ticks_without_microphone = lacking ? backend->ticks_without_microphone + 1 : 0;
    view->microphone_refused = backend->ticks_without_microphone >= STALL_TICKS;
}

static void on_tick(void *context)
{
    struct backend *backend = context;
    backend->cooling = false;
    watch_microphone(backend);
    if (backend->view.connected) {
        // jackd gives notice of a change before it shows it, which can take any number of cycles.
        if (--backend->ticks_to_look <= 0) {
            backend->stale = true;
            backend->ticks_to_look = LOOK_TICKS;
        }
        watch_audio(backend);
        read_notices(backend);
    } else {
        wait_for_server(backend);
    }
    advance(backend);
}

static bool start(struct backend *backend, struct gj_error *error)
{
    struct loop *loop = backend->setup.loop;
    if (!client_init(&backend->client, error) ||
        !(backend->worker = worker_create(loop, "gjbeam-jack", error)))
        return false;
    backend->timer = loop_timer(loop, on_tick, backend);
    backend->events = loop_watch(loop, backend->client.event_fd, on_event, backend);
    if (!backend->timer || !backend->events)
        return gj_fail(error, "cannot watch the JACK client");
    loop_timer_set(backend->timer, tick_s);
    gj_fail(&backend->view.absence, "%s", no_answer);
    send_opening(backend);
    return true;
}

struct backend *backend_create(const struct backend_setup *setup, struct gj_error *error)
{
    struct backend *backend = calloc(1, sizeof *backend);
    if (!backend) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    backend->setup = *setup;
    backend->view.layout = layout_of_picked(setup->wiring, NULL);
    snprintf(backend->errand.name, sizeof backend->errand.name, "%s", setup->name);
    backend->errand.client = &backend->client;
    backend->errand.backend = backend;
    backend->errand.bay.choice = *setup->chosen_before;
    backend->errand.bay.choice.made_s = -INFINITY;
    if (start(backend, error))
        return backend;
    backend_destroy(backend);
    return NULL;
}

void backend_await_first_attempt(struct backend *backend)
{
    worker_wait(backend->worker, first_attempt_s);
}

bool backend_close(struct backend *backend)
{
    if (!backend)
        return true;
    backend->closing = true;
    advance(backend);
    return worker_wait(backend->worker, closing_s);
}

void backend_destroy(struct backend *backend)
{
    if (!backend)
        return;
    loop_cancel(backend->timer);
    loop_cancel(backend->events);
    worker_destroy(backend->worker);
    client_release(&backend->client);
    forget_ports(&backend->view);
    free(backend);
}

const struct backend_view *backend_view(const struct backend *backend)
{
    return &backend->view;
}

struct backend_pulse backend_pulse(const struct backend *backend)
{
    const struct client *client = &backend->client;
    const bool silent = backend->ticks_without_audio >= STALL_TICKS;
    return (struct backend_pulse){.has_run = client->audio_tid != 0,
                                  .realtime = client_is_realtime(client),
                                  .stalled = silent && backend->view.connected,
                                  .stuck = silent && client->steps % 2,
                                  .xruns = client->xruns,
                                  .cpu_s = client_cpu_s(client),
                                  .missed_s = 1e-6 * (double)client->missed_us};
}

void backend_run(struct backend *backend, struct pipeline *pipeline)
{
    backend->client.pipeline = pipeline;
}

void backend_wait_for_cycle(const struct backend *backend)
{
    client_wait_for_cycle(&backend->client);
}

void backend_rewire(struct backend *backend, const struct picks *picks)
{
    for (int port = 0; port < N_OWN_PORTS; port++)
        backend->picks.ports[port] |= picks->ports[port];
    for (int i = 0; i < picks->outputs.count; i++)
        port_list_add(&backend->picks.outputs, picks->outputs.names[i], &(struct gj_error){0});
    backend->stale = true;
    advance(backend);
}

void backend_withdraw_microphone(struct backend *backend)
{
    backend->withdrawing = true;
    advance(backend);
}

void backend_set_delay(struct backend *backend, int delay_frames)
{
    if (atomic_exchange(&backend->client.delay_frames, delay_frames) == delay_frames)
        return;
    backend->client.latency_changed = true;
    backend->stale = true;
    advance(backend);
}

void backend_keep_awake(struct backend *backend, bool awake)
{
    backend->awake = awake;
    advance(backend);
}
