#include "cli/remote/remote.h"
#include "cli/remote/show.h"

#include <string.h>

static void show_audio(const json_t *status)
{
    const json_t *jack = json_object_get(status, "jack");
    if (!is_set(jack, "connected")) {
        puts("JACK       no server");
        return;
    }
    printf("JACK       %s%.0f Hz, period %.0f, %s\n", is_set(jack, "pipewire") ? "PipeWire, " : "",
           number_in(jack, "rate"), number_in(jack, "period"),
           is_set(jack, "resting")    ? "resting, since nobody listens"
           : is_set(jack, "realtime") ? "realtime"
                                      : "not realtime");
    printf("Delay      %.1f ms\n", number_in(status, "latency_ms"));
    printf("Load       %.1f%%\n", 100 * number_in(status, "load"));
}

static void show_status(json_t *status)
{
    printf("Daemon     %s %s\n", text_in(status, "name"), text_in(status, "version"));
    printf("Filter     %s\n", text_in(status, "filter"));
    show_audio(status);

    show_wiring(status);

    const char *port, *between = "";
    json_t *count, *clips = json_object_get(status, "clips");
    printf("Counts     %.0f xruns, %.0f resets; clipping:", number_in(status, "xruns"),
           number_in(status, "resets"));
    json_object_foreach (clips, port, count) {
        printf("%s %.0f %s", between, json_number_value(count), port);
        between = ",";
    }
    putchar('\n');

    const json_t *clients = json_object_get(status, "clients");
    printf("Clients    %.0f WebSocket (with this one), %.0f OSC\n", number_in(clients, "websocket"),
           number_in(clients, "osc"));

    const json_t *recording = json_object_get(status, "recording");
    if (json_is_object(recording))
        printf("Recording  %s, %.0f s so far\n", text_in(recording, "name"),
               number_in(recording, "seconds"));

    if (json_array_size(json_object_get(status, "checks")) > 0)
        putchar('\n');
    show_checks(status);
}

static void report(struct remote *remote, bool check)
{
    json_t *values = remote_call(remote, "get", NULL);
    json_t *status = remote_call(remote, "status", NULL);
    json_object_set(status, "filter", json_object_get(values, "filter"));
    json_decref(values);

    const json_t *worst = json_array_get(json_object_get(status, "checks"), 0);
    if (check && strcmp(text_in(worst, "severity"), "error") == 0)
        remote_failed(remote, STATUS_FAILED);
    remote_print(remote, status, show_status);
}

static enum status run(struct call *call)
{
    bool check = false;
    const struct option_spec options[] = {
        {"check", NULL, "exit with 1 if the set-up has an error", .flag = &check},
        {0},
    };
    struct remote remote;
    if (remote_start(&remote, call, options))
        report(&remote, check);
    return remote_finish(&remote);
}

const struct command status_command = {
    .name = "status",
    .summary = "say whether the daemon works, and what is wrong",
    .description = "Prints the state of JACK, the wiring, the load and the counts of trouble, and\n"
                   "then each fault in the set-up with what to do about it.\n",
    .examples = "gjbeam status\n"
                "sudo gjbeam status --check >/dev/null || echo 'no voice'\n",
    .run = run,
};
