// The parts of the control benchmark that need finer timing than JavaScript has.
//
//     control_load flood PORT PER_S   sends evenly spaced OSC changes until it is ended
//     control_load probe PORT COUNT   unmutes by OSC, and prints how many periods each took to
//                                     show in the daemon's output
#include "dsp/base/random.h"
#include "protocol/osc/osc_packet.h"

#include <arpa/inet.h>
#include <jack/jack.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000 };

static int udp;
static jack_port_t *input;
static atomic_bool silent;
static atomic_uint cycles, sound_began;

static void send_value(const char *address, double value)
{
    unsigned char packet[GJ_OSC_MAX_PACKET_BYTES];
    json_t *arguments = json_pack("[f]", value);
    send(udp, packet, gj_osc_encode(packet, address, arguments), 0);
    json_decref(arguments);
}

static _Noreturn void flood(long per_s)
{
    struct gj_random random = {1};
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (bool odd = false;; odd = !odd) {
        const double share = gj_random_uniform(&random);
        send_value(odd ? "/gjbeam/mu" : "/gjbeam/lambda",
                   odd ? 0.5 + share / 2 : 0.9999 + share * 9e-5);
        next.tv_nsec += 1000000000 / per_s;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
}

// Runs after the daemon's callback, in the same cycle.
static int listen_to_output(jack_nframes_t n_frames, void *context)
{
    (void)context;
    const float *samples = jack_port_get_buffer(input, n_frames);
    bool all_zero = true;
    for (jack_nframes_t i = 0; i < n_frames; i++)
        all_zero = all_zero && samples[i] == 0;
    cycles++;
    if (silent && !all_zero)
        sound_began = cycles;
    silent = all_zero;
    return 0;
}

static bool await_silence(bool wanted)
{
    for (int ms = 0; ms < PATIENCE_MS && silent != wanted; ms++)
        usleep(1000);
    return silent == wanted;
}

static bool probe(long count)
{
    jack_client_t *client = jack_client_open("probe", JackNoStartServer, NULL);
    if (!client)
        return false;
    input = jack_port_register(client, "in", JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput, 0);
    bool working = input && jack_set_process_callback(client, listen_to_output, NULL) == 0 &&
                   jack_activate(client) == 0 &&
                   jack_connect(client, "gjbeam:out", jack_port_name(input)) == 0;
    struct gj_random random = {2};
    for (long i = 0; working && i < count; i++) {
        send_value("/gjbeam/mute", 1);
        working = await_silence(true);
        usleep(20000 + gj_random_bits(&random) % 10000); // to fall anywhere in a period
        const unsigned sent = cycles;
        send_value("/gjbeam/mute", 0);
        working = working && await_silence(false);
        printf("%u\n", sound_began - sent);
    }
    jack_client_close(client);
    return working;
}

int main(int argc, char **argv)
{
    const long amount = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (amount <= 0) {
        fputs("usage: control_load flood PORT PER_S | probe PORT COUNT\n", stderr);
        return 2;
    }
    const struct sockaddr_in daemon = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtol(argv[2], NULL, 10)),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };
    udp = socket(AF_INET, SOCK_DGRAM, 0);
    if (udp < 0 || connect(udp, (const struct sockaddr *)&daemon, sizeof daemon) != 0)
        return 1;
    if (strcmp(argv[1], "flood") == 0)
        flood(amount);
    return !probe(amount);
}
