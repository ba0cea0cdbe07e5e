// A sound card for tests: probe NAME IN [OUT]
//
// Plays two to eight channels of IN from the physical ports NAME:capture_1 and so on, over and
// over. With OUT it waits until its ports are connected, plays IN once, records as many frames from
// NAME-sink:in into OUT, and exits. The sink is a second client, so that the graph has no loop.
#include <jack/jack.h>
#include <signal.h>
#include <sndfile.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_CHANNELS = 8 };

static jack_port_t *sources[MOST_CHANNELS], *sink;
static int n_channels;
static float *played, *recorded;
static size_t n_frames;
static atomic_size_t n_played, n_recorded;
static atomic_bool lost, stopped;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "probe: cannot %s\n", what);
        _exit(1);
    }
}

static int play(jack_nframes_t period, void *context)
{
    (void)context;
    bool connected = recorded && n_played == 0 && jack_port_connected(sink);
    for (int c = 0; c < n_channels && connected; c++)
        connected = jack_port_connected(sources[c]);
    const bool playing = !recorded || n_played > 0 || connected;
    for (int c = 0; c < n_channels; c++) {
        float *out = jack_port_get_buffer(sources[c], period);
        for (size_t i = 0; out && i < period; i++)
            out[i] = playing ? played[n_channels * ((n_played + i) % n_frames) + c] : 0;
    }
    n_played += playing ? period : 0;
    return 0;
}

static int record(jack_nframes_t period, void *context)
{
    (void)context;
    const float *in = jack_port_get_buffer(sink, period);
    size_t count = n_recorded;
    for (size_t i = 0; i < period && count < n_played && count < n_frames; i++)
        recorded[count++] = in[i];
    n_recorded = count;
    return 0;
}

static void on_shutdown(void *context)
{
    (void)context;
    lost = true;
}

static void on_signal(int number)
{
    (void)number;
    stopped = true;
}

static jack_client_t *open_client(const char *name, const char *suffix, JackProcessCallback process)
{
    char full_name[64];
    snprintf(full_name, sizeof full_name, "%s%s", name, suffix);
    // Clients of one name share a socket's path even across servers, so tests can collide here.
    jack_client_t *client = NULL;
    for (int attempt = 0; attempt < 5 && !client; attempt++)
        client = jack_client_open(full_name, JackNoStartServer, NULL);
    require(client, "reach the server");
    jack_set_process_callback(client, process, NULL);
    jack_on_shutdown(client, on_shutdown, NULL);
    return client;
}

static jack_port_t *add_port(jack_client_t *client, const char *name, unsigned long flags)
{
    jack_port_t *port = jack_port_register(client, name, JACK_DEFAULT_AUDIO_TYPE, flags, 0);
    require(port, "register a port");
    return port;
}

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "run without NAME IN [OUT]");
    SF_INFO format = {0};
    SNDFILE *file = sf_open(argv[2], SFM_READ, &format);
    require(file && format.channels >= 2 && format.channels <= MOST_CHANNELS && format.frames > 0,
            "read two to eight channels");
    n_channels = format.channels;
    n_frames = format.frames;
    played = calloc(n_frames, n_channels * sizeof *played);
    recorded = argc == 4 ? calloc(n_frames, sizeof *recorded) : NULL;
    require(played && sf_readf_float(file, played, format.frames) == format.frames, "read");
    sf_close(file);

    signal(SIGTERM, on_signal);
    jack_client_t *player = open_client(argv[1], "", play), *recorder = NULL;
    for (int c = 0; c < n_channels; c++) {
        char name[32];
        snprintf(name, sizeof name, "capture_%d", c + 1);
        sources[c] = add_port(player, name, JackPortIsOutput | JackPortIsPhysical);
    }
    if (recorded) {
        recorder = open_client(argv[1], "-sink", record);
        sink = add_port(recorder, "in", JackPortIsInput);
        require(jack_activate(recorder) == 0, "activate");
    }
    require(jack_activate(player) == 0, "activate");
    while (n_recorded < n_frames && !stopped) {
        require(!lost, "go on without the server");
        usleep(5000);
    }
    jack_client_close(player);
    if (!recorder)
        return 0;
    jack_client_close(recorder);

    format.channels = 1;
    file = sf_open(argv[3], SFM_WRITE, &format);
    require(file && sf_writef_float(file, recorded, (sf_count_t)n_frames) > 0, "write");
    return sf_close(file);
}
