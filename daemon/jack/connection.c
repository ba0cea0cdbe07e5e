#include "daemon/jack/connection.h"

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
};

// The JACK layer of PipeWire 0.3.65 keeps about 170 kB of each client for good.
enum { MOST_PIPEWIRE_CLIENTS = 100 };

static const char no_answer[] = "The JACK server does not answer.";

static const double first_attempt_s = 1;
static const double closing_s = 2;

// The one job that may be with the worker.
struct errand {
    struct job job;
    struct connection *connection;
    struct patchbay bay;
    struct patch_request request;
    bool succeeded;
    struct jack_view seen;
};

struct connection {
    struct connection_setup setup;
    struct client client;
    struct worker *worker;
    struct loop_watch *timer, *events;
    struct jack_view view;
    struct errand errand;

    bool busy;         // the errand is with the worker
    bool open;         // the client needs closing
    bool closing;      // for good
    bool stale;        // the ports need another look
    int ticks_to_look; // until they get one anyway
    bool picked[N_WIRING_SIDES];
    unsigned steps_seen, steps_when_opened;
    int ticks_without_audio, ticks_waiting;
    int n_closed;
};

static void advance(struct connection *connection);

static void send_errand(struct connection *connection, void (*run)(struct job *),
                        void (*finish)(struct job *))
{
    connection->errand.job = (struct job){.run = run, .finish = finish};
    connection->busy = true;
    worker_submit(connection->worker, &connection->errand.job);
}

static struct connection *errand_is_back(struct job *job)
{
    struct connection *connection = ((struct errand *)job)->connection;
    connection->busy = false;
    return connection;
}

static void announce(struct connection *connection)
{
    if (!connection->closing)
        connection->setup.on_change(connection->setup.context);
}

static void forget_ports(struct jack_view *view)
{
    for (int side = 0; side < N_WIRING_SIDES; side++)
        json_decref(view->ports[side]);
    for (int port = 0; port < N_OWN_PORTS; port++)
        json_decref(view->peers[port]);
    memset(view->ports, 0, sizeof view->ports);
    memset(view->peers, 0, sizeof view->peers);
    view->chosen_inputs.count = 0;
}

static void open_client(struct job *job)
{
    struct errand *errand = (struct errand *)job;
    struct client *client = &errand->connection->client;
    errand->bay = (struct patchbay){0};
    errand->succeeded = client_open(client, errand->connection->setup.name, &errand->seen.absence);
    if (errand->succeeded)
        snprintf(errand->seen.client_name, PORT_NAME_SIZE, "%s",
                 jack_get_client_name(client->jack));
}

static void client_opened(struct job *job)
{
    struct connection *connection = errand_is_back(job);
    const struct jack_view *seen = &connection->errand.seen;
    struct jack_view *view = &connection->view;
    if (!connection->errand.succeeded) {
        view->absence = seen->absence;
        return;
    }
    connection->open = connection->stale = view->connected = true;
    connection->steps_when_opened = connection->client.steps;
    connection->ticks_without_audio = connection->ticks_waiting = 0;
    memcpy(view->client_name, seen->client_name, sizeof view->client_name);
    view->rate = connection->client.rate;
    view->period = connection->client.period;
    announce(connection);
    advance(connection);
}

static void close_client(struct job *job)
{
    client_close(&((struct errand *)job)->connection->client);
}

static void client_closed(struct job *job)
{
    struct connection *connection = errand_is_back(job);
    connection->open = false;
    if (connection->client.under_pipewire && ++connection->n_closed == MOST_PIPEWIRE_CLIENTS &&
        !connection->closing)
        connection->setup.on_spent(connection->setup.context,
                                   "holds on to the memory of many old connections");
}

static void update_ports(struct job *job)
{
    struct errand *errand = (struct errand *)job;
    struct client *client = &errand->connection->client;
    errand->succeeded = patchbay_update(&errand->bay, client, &errand->request);
    client_update_latency(client);
    for (int side = 0; side < N_WIRING_SIDES; side++)
        errand->seen.ports[side] = graph_list(client, side);
    for (int port = 0; port < N_OWN_PORTS; port++)
        errand->seen.peers[port] = graph_peers(client, port);
}

static void ports_updated(struct job *job)
{
    struct connection *connection = errand_is_back(job);
    struct errand *errand = &connection->errand;
    struct jack_view *view = &connection->view;
    forget_ports(view);
    memcpy(view->ports, errand->seen.ports, sizeof view->ports);
    memcpy(view->peers, errand->seen.peers, sizeof view->peers);
    view->chosen_inputs = errand->bay.chosen_inputs;
    if (!view->connected)
        forget_ports(view);
    if (!errand->succeeded)
        connection->ticks_to_look = 1;
    announce(connection);
    advance(connection);
}

static void send_port_update(struct connection *connection)
{
    struct errand *errand = &connection->errand;
    errand->request = (struct patch_request){
        .wiring = *connection->setup.wiring,
        .choose_inputs = connection->setup.choose_inputs,
        .picked = {connection->picked[WIRING_INPUTS], connection->picked[WIRING_OUTPUTS]}};
    memset(connection->picked, 0, sizeof connection->picked);
    connection->stale = false;
    send_errand(connection, update_ports, ports_updated);
}

static void advance(struct connection *connection)
{
    if (connection->busy || !connection->open)
        return;
    if (!connection->view.connected || connection->closing)
        send_errand(connection, close_client, client_closed);
    else if (connection->stale)
        send_port_update(connection);
}

static void give_up_server(struct connection *connection, const char *reason)
{
    connection->view.connected = false;
    gj_fail(&connection->view.absence, "%s", reason);
    forget_ports(&connection->view);
    announce(connection);
}

static void read_notices(struct connection *connection)
{
    struct client *client = &connection->client;
    struct jack_view *view = &connection->view;
    if (!view->connected)
        return;
    if (atomic_exchange(&client->graph_changed, false)) {
        connection->stale = true;
        connection->ticks_to_look = 1;
    }
    if (client->lost) {
        give_up_server(connection, "No JACK server is running.");
    } else if (view->rate != client->rate || view->period != client->period) {
        view->rate = client->rate;
        view->period = client->period;
        announce(connection);
    }
}

static void on_event(void *context)
{
    struct connection *connection = context;
    eventfd_read(connection->client.event_fd, &(eventfd_t){0});
    read_notices(connection);
    advance(connection);
}

static void watch_audio(struct connection *connection)
{
    const unsigned steps = connection->client.steps;
    connection->ticks_without_audio =
        steps == connection->steps_seen ? connection->ticks_without_audio + 1 : 0;
    connection->steps_seen = steps;
    // jackd can drop a client without telling it. A server that never ran is no reason to leave.
    if (connection->ticks_without_audio == REJOIN_TICKS && steps != connection->steps_when_opened)
        give_up_server(connection, "The JACK server has stopped calling for audio.");
}

static void wait_for_server(struct connection *connection)
{
    const struct connection_setup *setup = &connection->setup;
    const int ticks = ++connection->ticks_waiting;
    if (connection->open) {
        if (ticks >= (connection->client.lost ? HANG_TICKS : SLOW_HANG_TICKS))
            setup->on_spent(setup->context, "hangs while closing");
    } else if (!connection->busy) {
        connection->ticks_waiting = 0;
        send_errand(connection, open_client, client_opened);
    } else if (ticks == STALL_TICKS) {
        gj_fail(&connection->view.absence, "%s", no_answer);
    } else if (ticks == OPENING_HANG_TICKS) {
        setup->on_spent(setup->context, "hangs while opening");
    }
}

static void on_tick(void *context)
{
    struct connection *connection = context;
    if (connection->view.connected) {
        // jackd gives notice of a change before it shows it, which can take any number of cycles.
        if (--connection->ticks_to_look <= 0) {
            connection->stale = true;
            connection->ticks_to_look = LOOK_TICKS;
        }
        watch_audio(connection);
        read_notices(connection);
    } else {
        wait_for_server(connection);
    }
    advance(connection);
}

static bool start(struct connection *connection, struct gj_error *error)
{
    struct loop *loop = connection->setup.loop;
    if (!client_init(&connection->client, error) ||
        !(connection->worker = worker_create(loop, "gjbeam-jack", error)))
        return false;
    connection->timer = loop_timer(loop, on_tick, connection);
    connection->events = loop_watch(loop, connection->client.event_fd, on_event, connection);
    if (!connection->timer || !connection->events)
        return gj_fail(error, "cannot watch the JACK client");
    loop_timer_set(connection->timer, tick_s);
    gj_fail(&connection->view.absence, "%s", no_answer);
    send_errand(connection, open_client, client_opened);
    return true;
}

struct connection *connection_create(const struct connection_setup *setup, struct gj_error *error)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    connection->setup = *setup;
    connection->errand.connection = connection;
    if (start(connection, error))
        return connection;
    connection_destroy(connection);
    return NULL;
}

void connection_await_first_attempt(struct connection *connection)
{
    worker_wait(connection->worker, first_attempt_s);
}

bool connection_close(struct connection *connection)
{
    if (!connection)
        return true;
    connection->closing = true;
    advance(connection);
    return worker_wait(connection->worker, closing_s);
}

void connection_destroy(struct connection *connection)
{
    if (!connection)
        return;
    loop_cancel(connection->timer);
    loop_cancel(connection->events);
    worker_destroy(connection->worker);
    client_release(&connection->client);
    forget_ports(&connection->view);
    free(connection);
}

const struct jack_view *connection_view(const struct connection *connection)
{
    return &connection->view;
}

struct client *connection_client(struct connection *connection)
{
    return &connection->client;
}

void connection_rewire(struct connection *connection, enum wiring_side side)
{
    connection->picked[side] = connection->stale = true;
    advance(connection);
}

void connection_set_delay(struct connection *connection, int delay_frames)
{
    if (atomic_exchange(&connection->client.delay_frames, delay_frames) == delay_frames)
        return;
    connection->client.latency_changed = true;
    connection->stale = true;
    advance(connection);
}

bool connection_is_stalled(const struct connection *connection)
{
    return connection->view.connected && connection->ticks_without_audio >= STALL_TICKS;
}

bool connection_is_stuck(const struct connection *connection)
{
    return connection->ticks_without_audio >= STALL_TICKS && connection->client.steps % 2;
}
